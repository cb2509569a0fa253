"""Findings in the forms that CI systems show at their lines. A template's text stays text in each."""

import os
import re
from pathlib import Path
from urllib.parse import quote

from ...core.diagnostics import shorten
from ...core.values import Json
from ...reporting.escaping import printable
from ...reporting.findings import Finding
from ...version import VERSION
from .catalogue import RULES

_NO_RULE = "input"  # Stands for the rule of a fault that the reader or the macro found.
_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_BRACKET = re.compile(r"\\(?=\\*[\[\]])|[\[\]]")  # Or a backslash that leads up to one.
_COMMAND_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_COMMAND_PROPERTY = _COMMAND_DATA | str.maketrans({":": "%3A", ",": "%2C"})


def as_annotation(finding: Finding) -> str:
    """One workflow command of GitHub Actions."""
    properties = {
        "file": printable(_from_here(finding.file).as_posix()) if finding.file else "",
        "line": finding.line,
        "col": finding.column,
        "title": printable(finding.rule),
    }
    given = ",".join(f"{key}={str(value).translate(_COMMAND_PROPERTY)}" for key, value in properties.items() if value)
    return f"::{finding.severity} {given}::{_message(finding).translate(_COMMAND_DATA)}"


def as_sarif(findings: list[Finding]) -> Json:
    """A SARIF 2.1.0 log."""
    rules = list(dict.fromkeys(finding.rule or _NO_RULE for finding in findings))
    driver = {"name": "count-macro", "version": VERSION, "rules": list(map(_descriptor, rules))}
    results = [_result(finding, rules) for finding in findings]
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}


def _descriptor(name: str) -> Json:
    if rule := RULES.get(name):
        described = {"shortDescription": {"text": rule.summary}, "defaultConfiguration": {"level": rule.severity}}
        return {"id": name, **described}
    summary = "The template cannot be read or expanded as written" if name == _NO_RULE else f"cfn-lint's rule {name}"
    return {"id": name, "shortDescription": {"text": summary}}


def _result(finding: Finding, rules: list[str]) -> Json:
    rule = finding.rule or _NO_RULE
    # In a message, SARIF reads braces as a placeholder and square brackets as a link.
    text = _BRACKET.sub(r"\\\g<0>", _message(finding))
    text = text.replace("{", "{{").replace("}", "}}")
    result = {"ruleId": rule, "ruleIndex": rules.index(rule), "level": finding.severity, "message": {"text": text}}
    if not finding.file:
        return result
    path = _from_here(finding.file)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    place: Json = {"artifactLocation": {"uri": uri}}
    if finding.line:
        place["region"] = {"startLine": finding.line, "startColumn": finding.column or 1}
    return result | {"locations": [{"physicalLocation": place}]}


def _message(finding: Finding) -> str:
    lines = [shorten(finding.cause, 1000)]
    if finding.copy:
        lines.append(f"In: {shorten(finding.copy, 300)}")
    if finding.fix:
        lines.append(f"Fix: {shorten(finding.fix, 1000)}")
    return "\n".join(map(printable, lines))


def _from_here(file: str) -> Path:
    """CI systems match a file by its path from the checkout's root, where the command runs."""
    path = Path(os.path.abspath(file))
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
