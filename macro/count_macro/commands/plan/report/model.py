"""A finished plan, from which every format is made."""

from collections import Counter
from dataclasses import dataclass

from ....core.diagnostics import Path
from ....reporting.findings import Finding
from ..changes import Action, Change, Edit, Standing
from ..hints.renames import Advice

_LONGEST_VALUE = 60


@dataclass(frozen=True)
class Plan:
    """What one update of one stack would do. Among the `changes`, what SAM made follows its source."""

    changes: list[Change]
    unchanged: int
    outputs: dict[str, Action]
    advice: Advice
    warnings: list[Finding]

    @property
    def fails(self) -> bool:
        return any(change.standing is Standing.FAILS for change in self.changes)

    @property
    def totals(self) -> dict[str, int]:
        counts = Counter(change.action for change in self.changes)
        return {action.value: counts[action] for action in Action} | {"unchanged": self.unchanged}


def shown_path(path: Path) -> str:
    return ".".join(str(step) for step in path if step != "Fn::Base64") or "Properties"


def shown_values(change: Change, edit: Edit) -> list[str | None] | None:
    """The old value and the new, if they differ, are short texts or not set, and cannot be secret."""
    old, new = edit.difference.old, edit.difference.new
    are_short = all(value is None or (isinstance(value, str) and len(value) <= _LONGEST_VALUE) for value in (old, new))
    return [old, new] if are_short and old != new and not change.secret else None
