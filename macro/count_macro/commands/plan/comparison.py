"""Decides what an update does to each resource. Whatever is in doubt counts as destructive."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from ...analysis.aws_transforms import has_other_macros, other_transforms
from ...analysis.differences import Difference, differences, is_deployed_as
from ...analysis.nested import REMOTE
from ...analysis.resolver import FALSE, TRUE
from ...analysis.schemas import NESTED_STACK, holds_data, outlasts_update, schema_of
from ...analysis.symbols import Reference, Symbol, references_in, unknown
from ...core.templates import is_sam
from ...core.values import Json
from .policies import Fate, fate
from .replacement.both_sides import Sides
from .replacement.replacements import ATTRIBUTES, judge_update
from .replacement.side import Entry, Live, Side, stack_of


class Action(StrEnum):
    """From the mildest to the gravest."""

    ADD = "added"
    CHANGE = "changed"
    MAY_REPLACE = "may be replaced"
    REPLACE = "replaced"
    MAY_REMOVE = "may be removed"
    REMOVE = "removed"

    @property
    def destructive(self) -> bool:
        return self not in (Action.ADD, Action.CHANGE)


class Edit(NamedTuple):
    """A changed property or attribute, with what it alone would do to the resource and, if in doubt, why."""

    difference: Difference
    action: Action
    doubt: str = ""
    refused: bool = False


@dataclass(frozen=True)
class Change:
    """`entry` is the new resource if there is one. `fate` is what becomes of the old one, if it may go.

    `name` is a full name, as in `Shard1/Table`. A resource that leaves one stack for another is two changes: its
    removal has the other's name as `moved_to`, and its addition the removal's as `moved_from`.
    """

    name: str
    entry: Entry
    action: Action
    edits: tuple[Edit, ...] = ()
    reason: str = ""
    fate: Fate | None = None
    secret: bool = False
    old_type: str = ""
    moved_to: str = ""
    moved_from: str = ""

    @property
    def stack(self) -> str:
        return stack_of(self.name)

    @property
    def logical_id(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def holds_data(self) -> bool:
        return holds_data(self.old_type or self.entry.type)


@dataclass
class ChangeSet:
    changes: list[Change]
    unchanged: int
    outputs: dict[str, Action] = field(default_factory=dict)


_ACTIONS = {True: Action.REPLACE, None: Action.MAY_REPLACE, False: Action.CHANGE}
_Update = tuple[Action, tuple[Edit, ...], str]


def compare(sides: Sides) -> ChangeSet:
    return _Comparison(sides.old, sides.new, sides.region, sides.live).change_set()


class _Comparison:
    def __init__(self, old: Side, new: Side, region: str | None, live: Live | None) -> None:
        self._old, self._new, self._region, self._live = old, new, region, live
        self._changes: dict[str, Change] = {}
        self._facts: dict[Json, str] = {}
        if live:  # A stack's resources show how the conditions that are unknown here came out.
            for name, entry in old.resources.items():
                if isinstance(entry.present, Symbol) and self._facts.get(entry.present) != TRUE:
                    self._facts[entry.present] = TRUE if name in live.resources else FALSE

    def change_set(self) -> ChangeSet:
        names = list({**self._new.resources, **self._old.resources})
        dependants = defaultdict(list)
        for name, entry in self._new.resources.items():
            uses = [entry.properties, entry.attributes, entry.present, self._new.transforms[stack_of(name)]]
            for target in {found.resource for found in references_in(uses)}:
                dependants[target].append(name)
        # A change only ever grows graver, so this ends even if the references form a cycle.
        waiting = names
        while waiting:
            affected: list[str] = []
            for name in waiting:
                if (change := self._judge(name)) and change != self._changes.get(name):
                    self._changes[name] = change
                    affected += dependants[name]
            waiting = list(dict.fromkeys(affected))
        unchanged = sum(name not in self._changes and self._present(self._new, name) != FALSE for name in names)
        changes = [self._with_its_stack(self._changes[name]) for name in names if name in self._changes]
        return ChangeSet(_with_moves(changes), unchanged, self._outputs())

    def _present(self, side: Side, name: str) -> Json:
        present = side.resources[name].present if name in side.resources else FALSE
        if side is self._new and isinstance(present, Symbol) and self._differ(present, present):
            return unknown("next", present)  # The condition reads a value that the update changes.
        return self._facts.get(present, present)

    def _outputs(self) -> dict[str, Action]:
        old, new = self._old.outputs, self._new.outputs
        actions = {}
        for name in {**new, **old}:
            if name not in old or name not in new:
                actions[name] = Action.ADD if name in new else Action.REMOVE
            elif old[name].present != new[name].present or self._differ(old[name].attributes, new[name].attributes):
                actions[name] = Action.CHANGE
        return actions

    def _judge(self, name: str) -> Change | None:
        was, will = self._present(self._old, name), self._present(self._new, name)
        if was == FALSE:
            if will == FALSE:
                return None
            reason = "its condition becomes true" if name in self._old.switched_off else ""
            reason = reason if will == TRUE else "if its condition is true, which is not known"
            return Change(name, self._new.resources[name], Action.ADD, reason=reason)
        old = self._old.resources[name]
        new = self._new.resources.get(name) or self._new.switched_off.get(name)
        if new is None or will == FALSE:
            reason = "its condition becomes false" if new else ""
            reason = reason if was == TRUE else "it exists if its condition was true, which is not known"
            action = Action.REMOVE if was == TRUE else Action.MAY_REMOVE
            return Change(name, old, action, reason=reason, fate=fate("DeletionPolicy", old, new))
        action, edits, reason = self._update(name, old, new)
        outcome = fate("UpdateReplacePolicy", old, new) if action.destructive else None
        if will not in (was, TRUE):
            action, reason = Action.MAY_REMOVE, "its condition may become false"
            outcome = fate("DeletionPolicy", old, new, also=outcome)
        elif will != was:
            reason = reason or "it is added if its condition was false, which is not known"
        if not edits and not reason:
            return None
        return Change(name, new, action, edits, reason, outcome, old.secret or new.secret, old.type)

    def _update(self, name: str, old: Entry, new: Entry) -> _Update:
        if old.type != new.type:
            reason = f"its Type was {old.type}"
            if any(is_sam({"Type": entry.type}) for entry in (old, new)):
                return Action.MAY_REPLACE, (), f"{reason}, and SAM cannot translate one of the templates"
            return Action.REPLACE, (), f"{reason}; CloudFormation refuses a new Type, so give it a new logical ID"
        if old.revision and new.revision and old.revision != new.revision:
            edits, reason = self._in_place(old, new), _new_revision(fate("DeletionPolicy", old, None))
        elif name in self._old.stacks and name in self._new.stacks:
            edits, reason = tuple(self._edits_of_stack(name, old, new)), ""
        else:
            verdicts = judge_update(old, new, self._differ, self._region)
            edits = tuple(Edit(v.difference, _ACTIONS[v.replaces], v.reason, v.refused) for v in verdicts)
            reason = ""
        action = max((edit.action for edit in edits), key=list(Action).index, default=Action.CHANGE)
        if (
            action.destructive
            and new.revision
            and (left := fate("UpdateReplacePolicy", old, new)).outcome == "retained"
        ):
            action, edits, reason = Action.CHANGE, self._in_place(old, new), _new_revision(left)
        if unread := [side.unread[name] for side in (self._new, self._old) if name in side.unread]:
            first, last = unread[0].identity, unread[-1].identity
            is_same = len(unread) == 2 and first is not None and first in (REMOTE, last)
            if action.destructive or not is_same:
                return Action.MAY_REPLACE, edits, "; ".join(dict.fromkeys(why.reason for why in unread))
        if not action.destructive and self._transforms_change(stack_of(name)):
            return Action.MAY_REPLACE, edits, "the template's other transforms change"
        return action, edits, reason

    def _transforms_change(self, stack: str) -> bool:
        """Another macro also gets a different template if it moves past one of those that are applied here."""
        old, new = self._old.stacks[stack], self._new.stacks[stack]
        before, after = old.transform_order, new.transform_order
        is_reordered = [name for name in before if name in after] != [name for name in after if name in before]
        if is_reordered and other_transforms(new.template):
            return True
        return bool(self._differ(self._old.transforms[stack], self._new.transforms[stack]))

    def _in_place(self, old: Entry, new: Entry) -> tuple[Edit, ...]:
        found = self._differ(old.properties, new.properties) + self._differ(old.attributes, new.attributes)
        return tuple(Edit(difference, Action.CHANGE) for difference in found)

    def _edits_of_stack(self, name: str, old: Entry, new: Entry) -> Iterator[Edit]:
        """An update never replaces a nested stack, and its resources have rows of their own."""
        part = self._new.stacks[name]
        for edit in self._in_place(old, new):
            path, doubt = edit.difference.path, ""
            if path[:1] == ("Parameters",):
                if any(path[1:2] in ((), (key,)) for key in part.rests_on):
                    doubt = "its loops need the next value, which is not known"
                elif has_other_macros(part.template):
                    doubt = "its template has other macros, which may read it"
            elif path[:1] == ("Fn::Transform",):
                doubt = "its effect is not known"
            if path != ("TemplateURL",) or not self._live:  # Packaging gives every template another URL.
                yield Edit(edit.difference, Action.MAY_REPLACE, doubt) if doubt else edit

    def _with_its_stack(self, change: Change) -> Change:
        """What a removed nested stack holds goes with it, unless that stack or one around it is retained."""
        name, gone = change.name, []
        while (name := stack_of(name)) and change.fate:
            if name in self._changes and name not in self._new.stacks:
                gone.append(self._changes[name])
        if kept := next((stack for stack in gone if stack.fate and stack.fate.outcome == "retained"), None):
            return replace(
                change, fate=kept.fate, reason=f"it stays in the nested stack {kept.name}, which is retained"
            )
        return (
            replace(change, reason=change.reason or f"it goes with the nested stack {gone[-1].name}")
            if gone
            else change
        )

    def _differ(self, old: Json, new: Json) -> list[Difference]:
        found: list[Difference] = []
        for each in differences(old, new, self._moves, bool(self._live)):
            if self._live and each.old != each.new and is_deployed_as(each.new, each.old, self._live.values):
                found += differences(each.new, each.new, self._moves, True, each.path)
            else:
                found.append(each)
        return found

    def _moves(self, target: Reference) -> bool | None:
        change = self._changes.get(target.resource)
        if change is None or change.action is Action.ADD:
            return False
        kind = change.entry.type
        schema = schema_of(kind, self._region)
        if change.action is Action.REPLACE:
            return target.attribute in ("", "Arn", *schema.identifiers) or None
        if change.action.destructive:
            return False if kind == NESTED_STACK and not target.attribute else None
        if change.entry.revision != self._old.resources[target.resource].revision:
            return True
        edited = {str(edit.difference.path[0]) for edit in change.edits if edit.difference.path}.difference(ATTRIBUTES)
        if change.entry.revision and edited:
            return None
        return False if outlasts_update(kind, schema, target.attribute, edited) else None


def _new_revision(old: Fate) -> str:
    return f"SAM makes a new one, and the old one is {'retained' if old.outcome == 'retained' else 'then deleted'}"


def _with_moves(changes: list[Change]) -> list[Change]:
    """Pairs a removal with the addition of the same logical ID and type in another stack."""
    actions = {change.name: change.action for change in changes}
    added = defaultdict(list)
    for change in changes:
        if change.action is Action.ADD:
            added[change.logical_id, change.entry.type].append(change)

    def is_move(old: Change, new: Change) -> bool:
        """A stack that takes the place of another may just have the same names in it."""
        is_swap = actions.get(old.stack) is Action.REMOVE and actions.get(new.stack) is Action.ADD
        is_item = old.entry.origin and not old.entry.origin.counts
        return bool(not is_swap or is_item or old.entry.properties == new.entry.properties)

    marked = {}
    for old in (change for change in changes if change.action in (Action.REMOVE, Action.MAY_REMOVE)):
        free = (new for new in added[old.logical_id, old.entry.type] if new.name not in marked and is_move(old, new))
        if new := max(free, key=lambda each: each.entry.properties == old.entry.properties, default=None):
            reason = f"it moves to {new.name}, and CloudFormation makes it anew there"
            marked[old.name] = replace(old, moved_to=new.name, reason="; ".join(filter(None, (old.reason, reason))))
            marked[new.name] = replace(new, moved_from=old.name, reason=f"it moves from {old.name}")
    return [marked.get(change.name, change) for change in changes]
