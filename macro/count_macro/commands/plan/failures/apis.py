"""Finds changes to a REST API's methods that no new deployment will serve."""

from collections import defaultdict
from collections.abc import Iterator

from ....analysis.differences import part_at
from ....core.diagnostics import shorten
from ..changes import Action, Change, ChangeSet


def unserved_methods(changes: ChangeSet) -> Iterator[tuple[str, str]]:
    """A stage serves the API as it was when its deployment was made. Gives a cause and a fix for each API."""
    coming = [change for change in changes.changes if change.name in changes.sides.new.resources]
    deployed = {
        _api(change)
        for change in coming
        if change.entry.type == "AWS::ApiGateway::Deployment" and (change.action is Action.ADD or change.renewed)
    }
    methods = defaultdict(list)
    for change in coming:
        if change.entry.type == "AWS::ApiGateway::Method" and _is_new(change, changes) and _api(change) not in deployed:
            methods[_api(change)].append(change.name)
    for names in methods.values():
        cause = "These API methods are new or changed, and will not be served without a new deployment: "
        fix = "Give the API's AWS::ApiGateway::Deployment another logical ID."
        yield f"{cause}{shorten(', '.join(names), 600)}.", fix


def _is_new(change: Change, changes: ChangeSet) -> bool:
    old = changes.sides.old.resources.get(change.name)
    return old is None or change.action is Action.ADD or old.properties != change.entry.properties


def _api(change: Change) -> str:
    return repr(part_at(change.entry.properties, ("RestApiId",)))
