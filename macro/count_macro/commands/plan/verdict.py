"""Decides which of a plan's losses stop a pipeline."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from .changes import Action, Change, Standing


def with_standings(changes: list[Change], allow: Sequence[str], certain_only: bool) -> list[Change]:
    removed = {change.name for change in changes if change.action is Action.REMOVE}

    def standing(change: Change) -> Standing:
        # What SAM made cannot outlive its source. Each resource of a nested stack needs a pattern that matches it.
        names = {change.name} | ({change.entry.source} & removed)
        if any(fnmatchcase(name, pattern) for name in names for pattern in allow):
            return Standing.ALLOWED
        return Standing.IGNORED if certain_only and not change.is_certain else Standing.FAILS

    return [replace(change, standing=standing(change)) if change.action.destructive else change for change in changes]


def unused_patterns(changes: list[Change], allow: Sequence[str]) -> list[str]:
    losses = [change.name for change in changes if change.standing]
    return [pattern for pattern in allow if not any(fnmatchcase(name, pattern) for name in losses)]
