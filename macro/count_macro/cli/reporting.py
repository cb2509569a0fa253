"""Collects a command's findings and prints them once, for people or as JSON."""

import json
import os
from collections.abc import Callable
from typing import Any

import click

from ..engine.diagnostics import shorten
from ..files.errors import Finding

FAULT, DESTRUCTIVE = 1, 3  # click gives 2 for wrong usage.
_FINDINGS, _FORMAT = "count_macro.findings", "count_macro.format"
_COLOURS = {"error": "red", "warning": "yellow"}


def format_option(*choices: str, default: str | None, help: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Adds --format, passed as `output_format`. With `json`, errors and warnings are JSON too."""

    def remember(context: click.Context, _: click.Parameter, choice: str | None) -> str | None:
        context.meta[_FORMAT] = choice
        return choice

    return click.option(
        "--format", "output_format", type=click.Choice(choices), default=default, callback=remember, help=help
    )


def wants_json() -> bool:
    return click.get_current_context().meta.get(_FORMAT) == "json"


def colour() -> bool | None:
    """For `click.echo`, to which None means: only on a terminal."""
    return False if os.environ.get("NO_COLOR") else None


def report(*findings: Finding) -> None:
    """The findings go to stderr when the command ends."""
    click.get_current_context().meta.setdefault(_FINDINGS, []).extend(findings)


def take_findings() -> list[Finding]:
    """All that were reported, without repeats, in order of file and line."""
    findings = list(dict.fromkeys(click.get_current_context().meta.pop(_FINDINGS, ())))
    files = list(dict.fromkeys(finding.file for finding in findings))
    return sorted(findings, key=lambda finding: (files.index(finding.file), finding.line, finding.column))


def print_findings(findings: list[Finding]) -> None:
    if findings:
        text = as_json(findings) if wants_json() else "\n".join(map(_as_text, findings))
        click.echo(text, err=True, color=colour())


def as_json(findings: list[Finding]) -> str:
    entries = [
        {
            "file": finding.file or None,
            "line": finding.line or None,
            "column": finding.column or None,
            "severity": finding.severity,
            "rule": finding.rule or None,
            "path": finding.path,
            "copy": finding.copy or None,
            "cause": finding.cause,
            "fix": finding.fix,
            "source": finding.excerpt or None,
        }
        for finding in findings
    ]
    return json.dumps({"diagnostics": entries}, indent=2)


def _as_text(finding: Finding) -> str:
    place = f"{finding.file}:{finding.line}:{finding.column}" if finding.line else finding.file
    label = click.style(f"{finding.severity} {finding.rule}".strip(), fg=_COLOURS[finding.severity], bold=True)
    lines = [f"{click.style(shorten(place, 4096), bold=True)}: {label}: {shorten(finding.cause, 1000)}"]
    if finding.excerpt:
        gutter = " " * len(str(finding.line))
        lines += [f"  {finding.line} | {finding.excerpt}", f"  {gutter} | {' ' * finding.caret}^"]
    if finding.path:
        copy = f" ({shorten(finding.copy, 300)})" if finding.copy else ""
        lines.append(f"  at: {shorten('.'.join(map(str, finding.path)), 300)}{copy}")
    if finding.fix:
        lines.append(f"  fix: {shorten(finding.fix, 1000)}")
    return "\n".join(lines)
