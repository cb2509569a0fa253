"""Prints findings, for people or as JSON, and the progress of a long command."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from ..core.diagnostics import shorten
from ..reporting.escaping import json_text, printable
from ..reporting.findings import Finding, in_order

FAULT, DESTRUCTIVE = 1, 3  # click gives 2 for wrong usage.
_FORMAT = "count_macro.format"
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


@contextmanager
def progress() -> Iterator[Callable[..., None]]:
    """Gives a function that takes what is being done and, if they are known, the steps that are done and their total.

    A terminal on stderr shows that on one line, which is erased at the end. Print nothing inside the block.
    """
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda *_: None
        return
    from rich.console import Console  # It is slow to import, and a pipeline has no use for it.
    from rich.progress import Progress, TextColumn, TimeElapsedColumn

    columns = TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        task = display.add_task("Starting", total=None)

        def show(doing: str, done: int = 0, total: int = 0) -> None:
            display.update(task, description=printable(f"{doing} ({done} of {total})" if total else doing))

        yield show


def print_findings(findings: Iterable[Finding]) -> None:
    """They go to stderr, in one piece: call this once."""
    findings = in_order(findings)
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
    return json_text({"diagnostics": entries})


def _as_text(finding: Finding) -> str:
    place = f"{finding.file}:{finding.line}:{finding.column}" if finding.line else finding.file or "count-macro"
    place = click.style(printable(shorten(place, 4096)), bold=True)
    severity = click.style(finding.severity, fg=_COLOURS[finding.severity], bold=True)
    rule = f" [{finding.rule}]" if finding.rule else ""
    details = []
    if finding.excerpt:
        gutter = " " * len(str(finding.line))
        indent = " " * max(finding.caret, len(printable(finding.excerpt[: finding.caret])))
        details += [f"  {finding.line} | {finding.excerpt}", f"  {gutter} | {indent}^"]
    if finding.path:
        copy = f" ({shorten(finding.copy, 300)})" if finding.copy else ""
        details.append(f"  at: {shorten('.'.join(map(str, finding.path)), 300)}{copy}")
    if finding.fix:
        details.append(f"  fix: {shorten(finding.fix, 1000)}")
    head = f"{place}: {severity}: {printable(shorten(finding.cause, 1000) + rule)}"
    return "\n".join([head, *map(printable, details)])
