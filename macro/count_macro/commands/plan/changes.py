"""What an update does to a resource: the words that the comparison, the hints and the reports share."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from ...analysis.differences import Difference
from ...analysis.schemas import holds_data
from ...core.values import Json
from .policies import Fate
from .replacement.both_sides import Sides
from .replacement.side import Entry, logical_id_of, stack_of


class Action(StrEnum):
    """What happens to a resource, from the mildest to the gravest."""

    ADD = "added"
    CHANGE = "changed"
    MAY_LOSE_PART = "may be partly deleted"
    LOSE_PART = "partly deleted"
    MAY_REPLACE = "may be replaced"
    REPLACE = "replaced"
    MAY_REMOVE = "may be removed"
    REMOVE = "removed"

    @property
    def destructive(self) -> bool:
        return self not in (Action.ADD, Action.CHANGE)

    @property
    def removes(self) -> bool:
        return self in (Action.MAY_REMOVE, Action.REMOVE)


def gravity(action: Action | None) -> int:
    """For sorting. None is a resource that stays as it is."""
    return list(Action).index(action) if action else -1


class Standing(StrEnum):
    """Whether a loss stops a pipeline, from the gravest to the mildest."""

    FAILS = "fails"
    IGNORED = "ignored"
    ALLOWED = "allowed"


class Edit(NamedTuple):
    """A changed property or attribute, with what it alone would do to the resource, and why.

    `refusal` says why the change may make the update fail, and `refused` that it will.
    """

    difference: Difference
    action: Action
    reason: str = ""
    refusal: str = ""
    refused: bool = False


@dataclass(frozen=True)
class Change:
    """One row of a plan. `name` is a full name, as in `Shard1/Table`, and `entry` the new resource if there is one.

    `renewed` says that a new revision takes the resource's place, which is no loss; None says that one may.

    `fate` is what becomes of the old resource, if it may go. A resource that leaves one stack for another is two
    changes, which name each other in `moved_to` and `moved_from`. The verdict gives each loss its `standing`.
    `all_keys` are the keys of the copy and of the nested stacks around it, and `item` is the one among them that
    arrives or leaves altogether, if there is one.
    """

    name: str
    entry: Entry
    action: Action
    edits: tuple[Edit, ...] = ()
    reason: str = ""
    fate: Fate | None = None
    secret: bool = False
    old_type: str = ""
    renewed: bool | None = False
    moved_to: str = ""
    moved_from: str = ""
    standing: Standing | None = None
    all_keys: tuple[str, ...] = ()
    item: str = ""

    @property
    def stack(self) -> str:
        return stack_of(self.name)

    @property
    def logical_id(self) -> str:
        return logical_id_of(self.name)

    @property
    def loop(self) -> str:
        return self.entry.origin.loop if self.entry.origin else ""

    @property
    def keys(self) -> tuple[str, ...]:
        return self.entry.origin.keys if self.entry.origin else ()

    @property
    def is_item(self) -> bool:
        """Whether it is a copy for an item of a list, as against a numbered copy or a resource outside loops."""
        return self.entry.origin is not None and not self.entry.origin.counts

    @property
    def holds_data(self) -> bool:
        return holds_data(self.old_type or self.entry.type)

    @property
    def is_certain(self) -> bool:
        """A resource that may be removed, and loses something if it stays, has a loss either way."""
        if self.action in (Action.REPLACE, Action.REMOVE):
            return True
        if self.action is Action.MAY_REMOVE and self.old_type not in ("", self.entry.type):
            return True
        return any(edit.action in (Action.REPLACE, Action.LOSE_PART) for edit in self.edits)

    @property
    def is_replaced(self) -> bool | None:
        """Whether its own edits make it anew, as a loss or as a revision. None if they may."""
        actions = {edit.action for edit in self.edits}
        if Action.REPLACE in actions:
            return True
        return None if Action.MAY_REPLACE in actions else self.renewed

    @property
    def is_remade(self) -> bool | None:
        """Whether its logical ID stands for another resource afterwards, for any reason. None if it may."""
        if self.action is Action.REPLACE:
            return True
        return None if self.action is Action.MAY_REPLACE or self.action.removes else self.renewed


class ChangeSet(NamedTuple):
    """The outcome of a comparison.

    `unchanged` counts the resources that have no change. `differ` compares two resolved values in the light of the
    changes: a reference differs from itself if the update moves it.
    """

    sides: Sides
    differ: Callable[[Json, Json], list[Difference]]
    changes: list[Change]
    unchanged: int
    outputs: dict[str, Action]
