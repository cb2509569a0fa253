"""Prints findings, for people or as JSON, and the progress of a long command."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from ..commands.check.catalogue import RULES
from ..core.diagnostics import shorten
from ..reporting.escaping import json_text, printable
from ..reporting.findings import Finding, in_order

FAULT, DESTRUCTIVE = 1, 3  # click gives 2 for wrong usage.
_FORMAT = "count_macro.format"
_COLOURS = {"error": "red", "warning": "yellow"}
# A rule's name ends the line, as compilers have it. These, like cfn-lint's, were released with it before the colon.
_IN_THE_LABEL = ("missing-transform", "transform-order", "shared-name", "left-as-data")
_PATIENCE, _TICK = 1.0, 0.25  # In seconds.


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
def progress() -> Iterator[Callable[[str], None]]:
    """Gives a function that takes what is being done. Print nothing inside the block.

    After a moment, a terminal on stderr shows that and the time so far on one line, which is erased at the end.
    """
    doing, done, start = ["Starting"], threading.Event(), time.monotonic()

    def draw() -> None:
        width, pause = 0, _PATIENCE
        while not done.wait(pause):
            line = printable(f"{doing[-1]} ({time.monotonic() - start:.0f} s)").encode("ascii", "replace").decode()
            line = shorten(line, max(20, shutil.get_terminal_size().columns - 1))  # A line that wraps would stay.
            click.echo(f"\r{line:{width}}", nl=False, err=True)
            width, pause = len(line), _TICK
        if width:
            click.echo(f"\r{'':{width}}\r", nl=False, err=True)

    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda _: None
        return
    thread = threading.Thread(target=draw, daemon=True)
    thread.start()
    try:
        yield doing.append
    finally:
        done.set()
        thread.join()


def print_findings(findings: Iterable[Finding]) -> None:
    """They go to stderr, in one piece: call this once."""
    if findings := in_order(findings):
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
    place = f"{finding.file}:{finding.line}:{finding.column}" if finding.line else finding.file
    is_suffix = finding.rule in RULES and finding.rule not in _IN_THE_LABEL
    rule, suffix = ("", f" [{finding.rule}]") if is_suffix else (finding.rule, "")
    label = click.style(printable(f"{finding.severity} {rule}".strip()), fg=_COLOURS[finding.severity], bold=True)
    details = []
    if finding.excerpt:
        gutter, indent = (
            " " * len(str(finding.line)),
            " " * len(printable(finding.excerpt[: finding.caret]).ljust(finding.caret)),
        )
        details += [f"  {finding.line} | {finding.excerpt}", f"  {gutter} | {indent}^"]
    if finding.path:
        copy = f" ({shorten(finding.copy, 300)})" if finding.copy else ""
        details.append(f"  at: {shorten('.'.join(map(str, finding.path)), 300)}{copy}")
    if finding.fix:
        details.append(f"  fix: {shorten(finding.fix, 1000)}")
    head = (
        f"{click.style(printable(shorten(place, 4096)), bold=True)}: {label}: {printable(shorten(finding.cause, 1000))}"
    )
    return "\n".join([head + suffix, *map(printable, details)])
