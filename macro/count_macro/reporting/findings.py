"""What is wrong in a file, and where."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from ..core.diagnostics import Path

Severity = Literal["error", "warning"]


class Finding(NamedTuple):
    """One error or warning, with its place and its fix.

    `line` and `column` count from 1, and are 0 if unknown. `caret` is the column's offset in `excerpt`.
    """

    file: str
    cause: str
    fix: str
    line: int = 0
    column: int = 0
    excerpt: str = ""
    caret: int = 0
    severity: Severity = "error"
    rule: str = ""
    path: Path = ()
    copy: str = ""

    @property
    def file_and_line(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Failure(Exception):
    """Ends a command. `findings` holds what was found until then. Neither they nor `message` show a NoEcho value."""

    def __init__(self, message: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.findings: tuple[Finding, ...] = ()


class InputError(Failure):
    """A fault in a file or a value that the user gave."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__()
        self.findings = findings

    @property
    def first_error(self) -> Finding:
        return next(finding for finding in self.findings if finding.severity == "error")

    def __str__(self) -> str:
        return "\n".join(f"{finding.file}: {finding.cause} {finding.fix}" for finding in self.findings)


class UsageError(Failure):
    """Arguments that do not go together."""


class Interrupted(Failure):
    """A signal came, and the command has cleaned up."""


@contextmanager
def gathering(earlier: Iterable[Finding] = ()) -> Iterator[list[Finding]]:
    """A list for the findings that a function will return. If it fails instead, the failure carries them."""
    findings = list(earlier)
    try:
        yield findings
    except Failure as failure:
        failure.findings = (*findings, *failure.findings)
        raise


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Without repeats, and by line within each file."""
    unique = list(dict.fromkeys(findings))
    files = {file: rank for rank, file in enumerate(dict.fromkeys(finding.file for finding in unique))}
    return sorted(unique, key=lambda finding: (files[finding.file], finding.line, finding.column))
