"""From cfn-lint's arguments to the macro's inputs, and from findings back to cfn-lint's matches."""

import json
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from cfnlint.rules import Match, RuleMatch

from ..commands.check.catalogue import ALL_RULES, MACRO_ERROR, STAND_IN, rule_of
from ..commands.check.lint import Review, as_lint_rule, unlinted
from ..commands.check.nesting import findings_in_root
from ..commands.check.subject import Subject
from ..core.diagnostics import Fault, Path, shorten
from ..core.parameters import value_text
from ..core.templates import listed_transforms, section, transform_names, walk
from ..core.values import Json
from ..documents.document import Document, Position
from ..documents.files import DISK
from ..documents.reader import parse_template
from ..engine.expansion import possible_names
from ..inputs.loader import Inputs
from ..inputs.parameter_files import Given
from ..reporting.findings import Finding, InputError
from ..reporting.secrets import secret_parameters
from .hooks import Lint
from .stand_ins import Attempt, expand_with_stand_ins

_GIVE = "Give it a Default, or a value in samconfig.toml or with --parameters."
_VARIABLES = {"AWS::Region": "AWS_REGION", "AWS::AccountId": "AWS_ACCOUNT_ID"}


def lint_template(
    lint: Lint, text: str | None, filename: str | None, template: Any, config: Any, rules: Any
) -> Iterable[Match]:
    """A template that does not name the macro goes to `lint` untouched, with none of our rules registered."""
    config.set_template_args(template)
    settings = {key: str(value) for key, value in section(config.configure_rules, MACRO_ERROR.id).items()}
    if not _names_macro(template, settings.get("macro_name")):
        return lint(filename, template, config, rules)
    rules.extend([as_lint_rule(rule)() for rule in ALL_RULES if rule.id not in rules])
    # The JUnit report leaves out the findings of a rule that is not marked as used.
    rules.used_rules.update({rule.id: rules[rule.id] for rule in ALL_RULES if rules.is_rule_enabled(rule.id, config)})
    inputs = Inputs(
        config_file=settings.get("config_file"),
        config_env=settings.get("config_env"),
        macro_name=settings.get("macro_name"),
        region=config.regions[0] if _names_region(config) else None,
    )
    try:
        # cfn-lint has a second reader, for JSON with tabs, and the caller of its API may have only a tree.
        text = text or (DISK.read_text(filename) if filename else json.dumps(template, indent=1, default=str))
        document = parse_template(text, DISK.name(filename or "-"))
    except InputError as error:
        document = parse_template("{}", DISK.name(filename or "-"))
        return list(_File(lint, filename, rules, Review(document, config)).own(error.findings))
    matches = _File(lint, filename, rules, Review(document, config)).matches(inputs)
    # Each set of parameter values gives an expansion of its own, and most findings are in all of them.
    return list({_identity(match): match for match in matches}.values())


def _identity(match: Match) -> tuple[object, ...]:
    """What is left of a match without the names of the copies."""
    return match.filename, match.linenumber, match.columnnumber, match.rule.id, getattr(match, "cause", match.message)


def _names_macro(template: Json, macro_name: str | None) -> bool:
    """Without resources there is nothing to expand, and cfn-lint says so."""
    if not isinstance(template, dict) or not (section(template, "Resources") or "Fn::Transform" in template):
        return False
    snippets = (listed_transforms(node) for path, node in walk(template) if path[-1:] == ("Fn::Transform",))
    listed = [*transform_names(template), *(name for names in snippets for name in names)]
    return any(name in listed for name in possible_names(macro_name))


def _names_region(config: Any) -> bool:
    """If not, cfn-lint assumes one, and the macro looks for it as `check` does."""
    return bool(config.cli_args.regions or config.template_args.get("regions") or config.file_args.get("regions"))


@dataclass(frozen=True)
class _File:
    """One template under cfn-lint's `rules`, whose findings become cfn-lint's matches."""

    lint: Lint
    filename: str | None
    rules: Any
    review: Review

    def matches(self, inputs: Inputs) -> Iterator[Match]:
        document, config = self.review.document, self.review.config
        yield from self.own(document.warnings)
        for given in [_given(each, document) for each in config.parameters] or [()]:
            try:
                loaded = replace(inputs, parameters=given).beside(document, self.filename or "-")
            except InputError as error:
                yield from self.own(error.findings)
            else:
                yield from self._linted(expand_with_stand_ins(loaded, config.regions[0]), inputs.macro_name)

    def own(self, findings: Collection[Finding], note: str = "") -> Iterator[Match]:
        """Leaves out warnings on a samconfig, which may serve other templates and is not what is being linted."""
        document = self.review.document
        kept = self.review.wanted(findings)
        for warning in unlinted(findings, kept, document):
            print(f"{warning.file}: {warning.cause}", file=sys.stderr)
        for finding in kept:
            if finding.file == document.name or finding.file in document.data_files:
                yield self._match(finding, self.rules[rule_of(finding).id], note)
            elif finding.severity == "error":  # An editor shows every match in the open file.
                moved = Finding(document.name, f"{finding.file_and_line}: {finding.cause}", finding.fix)
                yield self._match(moved, self.rules[MACRO_ERROR.id])

    def _linted(self, attempt: Attempt, macro_name: str | None) -> Iterator[Match]:
        document, config = self.review.document, self.review.config
        shown = {name: f"{name}={shorten(text)}" for name, text in attempt.stand_ins.items()}
        if not attempt.expanded:
            note = f"This may be due to the stand-in {' and '.join(shown.values())}. {_GIVE}" if shown else ""
            yield from self.own(attempt.findings, note)
            return
        yield from self.own(attempt.findings)
        for name in shown:
            cause = f"A loop needs {name}, which has no value, so this was linted with the stand-in {shown[name]}."
            fix = f"Set {_VARIABLES[name]}." if name in _VARIABLES else _GIVE
            yield from self._notice(document.finding(("Parameters", name), cause, fix, rule=STAND_IN.name))
        elsewhere: list[Match] = []
        # cfn-lint is not shown a NoEcho Default, and would ask a parameter file for the value.
        defaulted = (name for name, body in secret_parameters(document.tree).items() if "Default" in body)
        needless = {("E2900", f"{name!r} is a required property") for name in defaulted}

        def validate(tree: Json) -> Iterator[Match]:
            for match in self.lint(self.filename, tree, config, self.rules):
                if (match.rule.id, match.message) in needless:
                    continue
                if match.filename == self.filename:
                    yield match
                else:  # In a parameter file.
                    elsewhere.append(_reworded(match, document.source.secrets.masked(match.message)))

        subject = Subject(attempt.expanded, macro_name, config.regions[0])
        if not attempt.invented:  # With such stand-ins, a nested template would be judged on values that nobody gave.
            # cfn-lint checks a nested stack's parameters itself.
            yield from self.own([each for each in findings_in_root(subject) if each.rule != "nested-parameter"])
        for finding, match in self.review.findings(subject, validate, attempt.invented):
            yield self._match(finding, match.rule if match else self.rules[rule_of(finding).id])
        yield from elsewhere

    def _notice(self, finding: Finding) -> Iterator[Match]:
        """As an informational match it would fail a run, so it is one only where those were asked for."""
        if self.review.wanted([finding]):
            if self.rules.is_rule_enabled(STAND_IN.id, self.review.config):
                yield self._match(finding, self.rules[STAND_IN.id])
            else:
                print(f"{finding.file}:{finding.line}: {STAND_IN.id} {finding.cause} {finding.fix}", file=sys.stderr)

    def _match(self, finding: Finding, rule: Any, note: str = "") -> Match:
        copy = f"({finding.copy})" if finding.copy else ""
        message = " ".join(filter(None, (finding.cause, finding.fix, copy, note)))
        start = Position(max(finding.line - 1, 0), max(finding.column - 1, 0))
        filename, end = self.filename, _end(self.review.document, finding.path, start)
        if finding.file in self.review.document.data_files:  # An editor may show the match in the open template.
            filename, end = finding.file, start._replace(column=start.column + 1)
            message = f"{finding.file}:{finding.line}: {message}"
        marks = (number + 1 for number in (*start, *end))
        details = RuleMatch(list(finding.path), message, cause=finding.cause)
        return Match.create(message, filename, rule, *marks, details)


def _reworded(match: Match, message: str) -> Match:
    marks = match.linenumber, match.columnnumber, match.linenumberend, match.columnnumberend
    return Match.create(message, match.filename, match.rule, *marks, RuleMatch(getattr(match, "path", []), message))


def _given(parameter_set: Any, document: Document) -> tuple[Given, ...]:
    """cfn-lint itself reports a name that is not declared, and a value that is no text."""
    given = []
    for name, value in section({"": parameter_set.parameters}, "").items():
        if name in document.section("Parameters"):
            with suppress(Fault):
                given.append(Given(name, value_text(value), parameter_set.source or "cfn-lint's parameters"))
    return tuple(given)


def _end(document: Document, path: Path, start: Position) -> Position:
    """Where a match ends. Like cfn-lint's own, it spans an entry's key, or else the whole value."""
    _, entry, node = document.locate(path)
    if not path or start != entry:  # As for the reader's findings, and for an alias.
        return start._replace(column=start.column + 1)
    if start == node.start:
        return node.end
    is_quoted = document.source.text.startswith(('"', "'"), document.source.offset(start))
    key = f'"{path[-1]}"' if is_quoted else str(path[-1])
    return start._replace(column=start.column + len(key))
