"""Changes to one resource that its service or CloudFormation refuses."""

from collections.abc import Iterator

from ..changes import Action, ChangeSet
from .failure import UpdateFailure


def refused_changes(changes: ChangeSet) -> Iterator[UpdateFailure]:
    for change in changes.changes:
        is_present = not change.action.removes
        if change.old_type not in ("", change.entry.type) and change.is_certain:
            reason = f"Its Type was {change.old_type}, and CloudFormation refuses another."
            yield UpdateFailure(change.name, change.action is Action.REPLACE, reason, "Give it a new logical ID.")
        refusals: dict[tuple[str, str], bool] = {}
        for edit in change.edits:
            if edit.refusal:
                key = str(edit.difference.path[0]), edit.refusal
                refusals[key] = refusals.get(key, False) or edit.refused
        for (field, refusal), certain in refusals.items():
            reason = f"The change to {field} {'is' if certain else 'may be'} refused: {refusal}."
            fix = "Undo the change, make it in the steps that AWS allows, or add a resource under a new logical ID."
            yield UpdateFailure(change.name, certain and is_present, reason, fix)
