"""Decides which of a plan's losses stop a pipeline."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from ...inputs.project import Approval, Project, Subject
from .changes import Action, Change, Standing

Leave = str | Approval  # A pattern of --allow, or an entry of count-macro.toml.


@dataclass(frozen=True)
class Verdict:
    """The changes, with a standing for each loss. `used` are the patterns and approvals that let one pass."""

    changes: list[Change]
    used: list[Leave]


def judge(changes: list[Change], leaves: Sequence[Leave], certain_only: bool) -> Verdict:
    removed = {change.name for change in changes if change.action is Action.REMOVE}
    judged: list[Change] = []
    used: set[Leave] = set()
    for change in changes:
        if not change.action.destructive:
            judged.append(change)
            continue
        # What SAM made cannot outlive its source. Each resource of a nested stack is judged by its own name.
        names = {change.name} | ({change.entry.source} & removed)
        covering = [leave for leave in leaves if _covers(leave, names, change.all_keys)]
        used.update(covering)
        if covering:
            standing = Standing.ALLOWED
        else:
            standing = Standing.IGNORED if certain_only and not change.is_certain else Standing.FAILS
        judged.append(replace(change, standing=standing))
    return Verdict(judged, [leave for leave in leaves if leave in used])


def _covers(leave: Leave, names: set[str], keys: tuple[str, ...]) -> bool:
    if isinstance(leave, str):
        return any(fnmatchcase(name, leave) for name in names)
    return leave.resource in names or leave.item in keys


def unspent(project: Project, spent: Counter[Subject]) -> list[Approval]:
    """The approvals that came with the change. Of two that are alike, the earlier project has spent the first."""
    seen: Counter[Subject] = Counter()
    fresh = []
    for approval in project.approved:
        seen[approval.subject] += 1
        if seen[approval.subject] > spent[approval.subject]:
            fresh.append(approval)
    return fresh


def is_for(approval: Approval, template: str, env: str) -> bool:
    is_template = approval.template is None or os.path.realpath(approval.template) == os.path.realpath(template)
    return is_template and approval.env in (None, env)
