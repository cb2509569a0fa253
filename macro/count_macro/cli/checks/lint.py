"""Runs cfn-lint on an expanded template, and brings each of its findings back to the source once."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from glob import glob
from os.path import realpath
from typing import Any

from ...engine.diagnostics import Path
from ...engine.parameters import is_secret, is_ssm
from ...engine.values import Json, scalar_text
from ...files.errors import Finding, InputError, Severity
from ...files.templates import Document
from ...files.tree import SECRET_FIELDS
from ...resolution.trees import section
from ..constraints import violation
from ..inputs import Expanded
from .mentions import Mentions
from .places import source_path

LEVELS = ("informational", "warning", "error", "none")
_UNUSED = ("W2001", "W7001", "W8001")
_CONSTANT_CONDITION, _FIXED_ZONE = "W8003", "W3010"


class Linter:
    """cfn-lint with the user's own configuration. A finding at `fail_from` or a higher level is an error."""

    def __init__(self, config_file: str | None, fail_from: str | None, region: str | None) -> None:
        from cfnlint.config import ConfigMixIn
        from cfnlint.runner import Runner

        arguments = [f"--config-file={config_file}"] if config_file else []
        with _explained(config_file or ".cfnlintrc"):
            self._runner = Runner(ConfigMixIn(arguments, templates=[], regions=[region] if region else []))
        settings = self._runner.config.file_args
        self._ignored = settings.get("ignore_templates") or []
        self._fail_from = LEVELS.index(fail_from or settings.get("non_zero_exit_code") or LEVELS[0])

    def ignores(self, path: str) -> bool:
        """Whether `ignore_templates` names the file."""
        return any(realpath(path) in map(realpath, glob(pattern, recursive=True)) for pattern in self._ignored)

    @property
    def region(self) -> str:
        return str(self._runner.config.regions[0])

    def findings(self, expanded: Expanded) -> Iterator[Finding]:
        from cfnlint.decode import cfn_json

        document, _, expansion = expanded
        # cfn-lint drops equal messages on one line, so the text that it reads has a line for each value.
        text = json.dumps(_as_linted(expanded), indent=1)
        with _explained(document.name):
            matches = list(self._runner.validate_template(cfn_json.loads(text)))
        yield from _secret_default_faults(document)
        mentions = Mentions(document.tree)
        groups: dict[tuple[Path, str], dict[Path, list[Any]]] = defaultdict(lambda: defaultdict(list))
        for match in sorted(matches, key=lambda match: (match.linenumber, match.message)):
            path = tuple(str(step) if isinstance(step, str) else step for step in getattr(match, "path", ()))
            if not _is_due_to_expansion(match, path, expanded, mentions):
                groups[source_path(expansion, path), match.rule.id][path].append(match)
        for (place, rule), copies in groups.items():
            path, first = next(iter(copies.items()))
            copy = str(path[1]) if path[:2] in expansion.origins else ""
            if len(copies) > 1:
                copy = f"{copy} and {len(copies) - 1} more" if copy else f"{len(copies)} copies"
            for match in first:
                severity: Severity = "error" if LEVELS.index(match.rule.severity) >= self._fail_from else "warning"
                fix = f"See {match.rule.source_url}" if match.rule.source_url else ""
                yield document.finding(place, match.message, fix, severity=severity, rule=rule, copy=copy)


@contextmanager
def _explained(file: str) -> Iterator[None]:
    """cfn-lint raises many types, for its configuration, for a user's rules and for a malformed template."""
    try:
        yield
    except Exception as error:
        cause = f"cfn-lint cannot run: {' '.join(str(error).split()).rstrip('.')}."
        raise InputError(Finding(file, cause, "Check this file and cfn-lint's configuration.")) from None


def _as_linted(expanded: Expanded) -> Json:
    """Given values stand as Defaults. cfn-lint never sees a NoEcho value, so no message of its can hold one."""
    template, parameters = expanded.expansion.template, {}
    for name, declaration in section(template, "Parameters").items():
        given = expanded.values.texts.get(name)
        if is_secret(declaration):
            declaration = {key: value for key, value in declaration.items() if key not in SECRET_FIELDS}
        elif given is not None and isinstance(declaration, dict) and not is_ssm(declaration):
            declaration = {**declaration, "Default": given}
        parameters[name] = declaration
    return {**template, "Parameters": parameters} if parameters else template


def _secret_default_faults(document: Document) -> Iterator[Finding]:
    """Stands in for cfn-lint's check of the Defaults that it is not shown."""
    for name, declaration in document.section("Parameters").items():
        default = declaration.get("Default") if is_secret(declaration) else None
        if isinstance(default, str | int | float) and (fault := violation(name, declaration, scalar_text(default))):
            yield document.finding(("Parameters", name, "Default"), *fault, severity="warning")


def _is_due_to_expansion(match: Any, path: Path, expanded: Expanded, mentions: Mentions) -> bool:
    """Whether the finding is untrue of the source: a loop used the name, or the macro made the constant."""
    if len(path) < 2:
        return False
    document, _, expansion = expanded
    rule, kind, name = match.rule.id, str(path[0]), str(path[1])
    origin = expansion.origins.get((kind, name))
    if rule in _UNUSED:
        return name in expansion.values_used or mentions.may_name(kind, origin.loop if origin else name)
    if rule == _CONSTANT_CONDITION:
        return document.section(kind).get(name) != section(expansion.template, kind).get(name)
    if rule == _FIXED_ZONE:
        zone = match.message.partition("'")[2].rstrip("'")
        given = json.dumps(expansion.values_used)
        return zone in given or (zone not in json.dumps(document.tree) and "AWS::Region" in expansion.values_used)
    return False
