"""What is wrong in a file, and where."""

from typing import Literal, NamedTuple

from ..engine.diagnostics import Path

Severity = Literal["error", "warning"]


class Finding(NamedTuple):
    """`line` and `column` count from 1, and are 0 if unknown. `caret` is the column's offset in `excerpt`."""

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


class InputError(Exception):
    """A fault in what the user gave. No finding holds a NoEcho value."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__(*findings)
        self.findings = findings

    def __str__(self) -> str:
        return "\n".join(f"{finding.file}: {finding.cause} {finding.fix}" for finding in self.findings)
