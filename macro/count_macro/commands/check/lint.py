"""Runs cfn-lint and `check`'s own rules on an expansion, and brings each finding back to the source once.

`count-macro check` and `count-macro-lint` both do so through `Review`. cfn-lint takes half a second to import, so
nothing here imports it until it is needed.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from glob import glob
from os.path import realpath
from typing import Any

from ...analysis.aws_transforms import source_path
from ...core.diagnostics import Path
from ...core.parameters import is_secret, is_ssm
from ...core.templates import section
from ...core.values import Json, function_name, ref_name
from ...documents.document import Document
from ...inputs.parameters import default_fault
from ...reporting.findings import Finding, InputError, Severity
from ...reporting.secrets import secret_parameters, without_secrets
from .catalogue import Rule, is_ignored
from .rules import own_findings
from .side_effects import SideEffects
from .subject import Subject

Match = Any  # cfn-lint's finding.
LEVELS = ("informational", "warning", "error", "none")
# cfn-lint takes seconds on this many resources, which is not worth the wait while their copies clash.
_MANY_RESOURCES, _CLASHES = 200, ("shared-name", "shared-value")
_UNKNOWN_PROPERTY = "E3002"
# Where one of our rules has reported a resource or an output, these would say the same of it.
_REPEATS = {"E3019": "shared-name", "E6103": "shared-name", "E3033": "over-limit"}


@cache
def as_lint_rule(rule: Rule) -> Any:
    """The class that stands for one of our rules in cfn-lint. It finds nothing by itself."""
    from cfnlint.rules import CloudFormationLintRule

    description = f"{rule.summary}. count-macro check calls this rule {rule.name}."
    fields = {"id": rule.id, "shortdesc": rule.summary, "description": description, "tags": ["count-macro"]}
    return type(rule.id, (CloudFormationLintRule,), fields)


@dataclass(frozen=True)
class Review:
    """One source template under one cfn-lint configuration, which has been told of the template's `Metadata`."""

    document: Document
    config: Any

    def wanted(self, findings: Iterable[Finding]) -> list[Finding]:
        """Those of our findings that are not ignored."""
        return [each for each in map(_named, findings) if not is_ignored(each, self.document, self.config)]

    def findings(
        self, subject: Subject, validate: Callable[[Json], Iterable[Match]], stand_ins: Mapping[str, str] = {}
    ) -> Iterator[tuple[Finding, Match | None]]:
        """Ours, then those that `validate` has cfn-lint make on a tree, each with its match."""
        side_effects = SideEffects(subject, stand_ins)
        own = self.wanted([*own_findings(subject), *_secret_default_faults(self.document)])
        own = [finding for finding in own if not side_effects.explain_own(finding)]
        if len(subject.resources) > _MANY_RESOURCES and any(finding.rule in _CLASHES for finding in own):
            yield from ((_saying_unlinted(finding), None) for finding in own)
            return
        theirs = list(_traced(subject, _as_linted(subject, stand_ins), validate, side_effects))
        yield from ((finding, None) for finding in own)
        reported = {(finding.rule, finding.path[:2]) for finding in own}
        for finding, match in theirs:
            if (_REPEATS.get(finding.rule), finding.path[:2]) not in reported:
                yield finding, match


def _named(finding: Finding) -> Finding:
    """The macro itself refuses to come after SAM, where `check` has a rule's name for it."""
    is_order = finding.path[:1] == ("Transform",) and finding.severity == "error" and not finding.rule
    return finding._replace(rule="transform-order") if is_order else finding


def _saying_unlinted(finding: Finding) -> Finding:
    if finding.rule not in _CLASHES:
        return finding
    return finding._replace(fix=f"{finding.fix} Then check again: cfn-lint has not run on this many resources.")


class Linter:
    """The one cfn-lint of a run, with the user's configuration. Its finding at `fail_from` or above is an error."""

    def __init__(self, config_file: str | None, fail_from: str | None, region: str | None) -> None:
        from cfnlint.config import ConfigMixIn
        from cfnlint.runner import Runner

        arguments = [f"--config-file={config_file}"] if config_file else []
        with _explained(config_file or ".cfnlintrc"):
            self._runner = Runner(ConfigMixIn(arguments, templates=[], regions=[region] if region else []))
        settings = self._runner.config.file_args
        self._ignored = settings.get("ignore_templates") or []
        self._fail_from = LEVELS.index(fail_from or settings.get("non_zero_exit_code") or LEVELS[0])

    def findings(self, subject: Subject) -> Iterator[Finding]:
        """Everything on a traced expansion. `ignore_templates` keeps cfn-lint from a file, but not our rules."""
        document = subject.document

        def validate(tree: Json) -> list[Match]:
            with _explained(document.name):
                return [] if self._ignores(document.name) else list(self._runner.validate_template(tree))

        yield from self.wanted(subject.expanded.warnings, document)
        for finding, match in self._review(document).findings(subject, validate):
            if match:
                severity: Severity = "error" if LEVELS.index(match.rule.severity) >= self._fail_from else "warning"
                fix = f"See {match.rule.source_url}" if match.rule.source_url else ""
                finding = finding._replace(severity=severity, fix=fix)
            yield finding

    def wanted(self, findings: Collection[Finding], document: Document) -> list[Finding]:
        """The macro's or the reader's findings that are not ignored. A file that is left unlinted never goes unsaid."""
        kept = self._review(document).wanted(findings)
        return kept + unlinted(findings, kept, document)

    def _review(self, document: Document) -> Review:
        self._runner.config.set_template_args(document.tree)
        return Review(document, self._runner.config)

    def _ignores(self, path: str) -> bool:
        return any(realpath(path) in map(realpath, glob(pattern, recursive=True)) for pattern in self._ignored)


def unlinted(found: Iterable[Finding], kept: Iterable[Finding], document: Document) -> list[Finding]:
    """A warning if errors stopped the expansion, and all of them are ignored."""
    if any(each.severity == "error" for each in found) and not any(each.severity == "error" for each in kept):
        return [document.warning("The template was not linted: the macro fails on it, and its errors are ignored.")]
    return []


@contextmanager
def _explained(file: str) -> Iterator[None]:
    """cfn-lint raises many types, for its configuration, for a user's rules and for a malformed template."""
    try:
        yield
    except Exception as error:
        cause = f"cfn-lint cannot run: {' '.join(str(error).split()).rstrip('.')}."
        raise InputError(Finding(file, cause, "Check this file and cfn-lint's configuration.")) from None


def _traced(
    subject: Subject, tree: Json, validate: Callable[[Json], Iterable[Match]], side_effects: SideEffects
) -> Iterator[tuple[Finding, Match]]:
    """For each rule and place in the source, the matches of the first copy that has any."""
    lines: list[Path] = []
    groups: dict[tuple[Path, str], dict[Path, list[Match]]] = defaultdict(lambda: defaultdict(list))
    matches = validate(_with_marks(tree, lines))
    for match in sorted(matches, key=lambda match: (match.linenumber, match.message)):
        steps = getattr(match, "path", None) or lines[min(match.linenumber, len(lines)) - 1]
        path = tuple(str(step) if isinstance(step, str) else step for step in steps)
        if not side_effects.explain(match.rule.id, path, match.message):
            groups[source_path(subject.expansion, path), match.rule.id][path].append(match)
    for (place, rule), copies in groups.items():
        for row, paths in _by_row(subject, place, rule, list(copies)).items():
            for match in copies[paths[0]]:
                finding = subject.document.finding(place, match.message, "", rule=rule, copy=_label(subject, paths))
                yield subject.at_row(finding, row), match


def _by_row(subject: Subject, place: Path, rule: str, paths: list[Path]) -> dict[Path | None, list[Path]]:
    """The places in the result by the record that gave their value. Under None, the template is at fault.

    It is for an unknown property, and for a computed value that is wrong in every copy.
    """
    is_in_every_copy = 1 < len(paths) == len(subject.copies(place[:2]))
    is_plain = re.fullmatch(r"[\w.-]+", ref_name(subject.written(place)) or "")
    if rule == _UNKNOWN_PROPERTY or (is_in_every_copy and not is_plain):
        return {None: paths}
    rows = defaultdict(list)
    for path in paths:
        rows[subject.expansion.record_path(path)].append(path)
    return rows


def _label(subject: Subject, paths: list[Path]) -> str:
    """Names the copies that have a finding at these places of the result."""
    first, *others = paths
    if first[:2] in subject.origins:
        return f"{first[1]} and {len(others)} more" if others else str(first[1])
    return f"{len(paths)} copies" if others else ""


def _with_marks(tree: Json, lines: list[Path]) -> Json:
    """The tree as cfn-lint's reader would give it, with each node on a line of its own, whose path goes to `lines`.

    cfn-lint drops equal messages on one line, and gives some findings a line but no path.
    """
    from cfnlint.decode.mark import Mark
    from cfnlint.decode.node import dict_node, list_node, str_node

    def marked(node: Json, path: Path) -> Any:
        mark = Mark(len(lines), 0)
        lines.append(path)
        if isinstance(node, dict):
            entries = {marked(name, (*path, name)): marked(value, (*path, name)) for name, value in node.items()}
            return dict_node(entries, mark, mark)
        if isinstance(node, list):
            return list_node([marked(item, (*path, index)) for index, item in enumerate(node)], mark, mark)
        return str_node(node, mark, mark) if isinstance(node, str) else node

    return marked(tree, ())


def _as_linted(subject: Subject, stand_ins: Collection[str]) -> Json:
    """Given values stand as Defaults. cfn-lint never sees a NoEcho Default, so no message of its can hold one."""
    template = dict(subject.expansion.template)
    parameters = {}
    for name, declaration in section(template, "Parameters").items():
        given = None if name in stand_ins else subject.expanded.values.texts.get(name)
        if is_secret(declaration):
            declaration = without_secrets(declaration)
        elif given is not None and isinstance(declaration, dict) and not is_ssm(declaration):
            declaration = {**declaration, "Default": given}
        parameters[name] = declaration
    if parameters:
        template["Parameters"] = parameters
    if subnets := dict(_subnets_apart(subject)):
        template["Resources"] = template["Resources"] | subnets
    return template


def _subnets_apart(subject: Subject) -> Iterator[tuple[str, Json]]:
    """Each copy of a subnet, with its VPC written so that cfn-lint does not compare its range with the others.

    cfn-lint would judge and report every pair, which for hundreds takes most of a gigabyte. `shared-value` covers them.
    """
    for name, entry in section(subject.expansion.template, "Resources").items():
        match entry:
            case {"Type": "AWS::EC2::Subnet", "Properties": {"VpcId": vpc} as properties}:
                is_comparable = function_name(vpc) in (None, "Ref", "Fn::GetAtt", "Fn::If")
                if is_comparable and ("Resources", name) in subject.origins:
                    yield name, entry | {"Properties": properties | {"VpcId": {"Fn::Select": [0, [vpc]]}}}


def _secret_default_faults(document: Document) -> Iterator[Finding]:
    """Takes the place of cfn-lint's check of the Defaults that it is not shown."""
    for name in secret_parameters(document.tree):
        if fault := default_fault(document, name):
            yield fault._replace(severity="warning")
