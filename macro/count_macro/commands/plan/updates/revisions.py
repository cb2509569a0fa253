"""Things that are made to be replaced and hold no data. A new revision of one is shown, and is no loss."""

from collections import defaultdict
from dataclasses import replace

from ....analysis.differences import part_at
from ..changes import Action, Change

# Each type, with the property that says what it is a revision of.
REVISED = {
    "AWS::ApiGateway::Deployment": "RestApiId",
    "AWS::ApiGatewayV2::Deployment": "ApiId",
    "AWS::AutoScaling::LaunchConfiguration": "",
    "AWS::ECS::TaskDefinition": "Family",
    "AWS::Lambda::LayerVersion": "LayerName",
}


def as_revision(change: Change) -> Change:
    """The replacement of such a thing, as a change."""
    is_sure = change.action is Action.REPLACE
    edits = tuple(edit._replace(action=Action.CHANGE, reason="") for edit in change.edits)
    reason = f"a new revision {'takes' if is_sure else 'may take'} its place"
    return replace(change, action=Action.CHANGE, edits=edits, reason=reason, renewed=is_sure or None)


def with_successors(changes: list[Change]) -> list[Change]:
    """A new logical ID is the usual way to get a new API deployment, so a removal with a successor is a revision."""
    successors = defaultdict(list)
    for change in changes:
        if change.action is Action.ADD and change.entry.type in REVISED:
            successors[_subject(change)].append(change)
    revised = []
    for change in changes:
        is_gone = change.action.removes and not change.old_type and change.entry.type in REVISED
        if is_gone and successors[_subject(change)]:
            reason = f"a new revision, {successors[_subject(change)].pop(0).name}, takes its place"
            revised.append(replace(change, action=Action.CHANGE, reason=reason, fate=None, renewed=True))
        else:
            revised.append(change)
    return revised


def _subject(change: Change) -> str:
    entry = change.entry
    return repr((change.stack, entry.type, entry.present, part_at(entry.properties, (REVISED[entry.type],))))
