"""Decides what an update does to each resource. Whatever is in doubt counts as destructive."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ...analysis.differences import Difference, differences, is_deployed_as
from ...analysis.nested.parts import REMOTE
from ...analysis.resolver import FALSE, TRUE
from ...analysis.symbols import Symbol, references_in, unknown
from ...core.diagnostics import Path
from ...core.templates import INCLUDE, is_sam
from ...core.values import Json
from .blind_spots import doubts
from .changes import Action, Change, ChangeSet, Edit, gravity
from .policies import Fate, fate
from .replacement.both_sides import Sides
from .replacement.other_macros import is_trusted, macros_in, macros_over
from .replacement.side import Entry, Side, stack_of
from .updates.movement import Movement
from .updates.replacements import judge_update
from .updates.revisions import REVISED, as_revision, with_successors
from .updates.stored_values import StoredValues

_HIDDEN = "CloudFormation returns ? for a character outside ASCII, so it cannot be compared"


def compare(sides: Sides) -> ChangeSet:
    return _Comparison(sides).change_set()


class _Comparison:
    """The changes found so far. A change spreads to whatever refers to its resource."""

    def __init__(self, sides: Sides) -> None:
        self._old, self._new, self._region, self._live = sides.old, sides.new, sides.region, sides.live
        self._sides, self._doubts = sides, doubts(sides)
        self._changes: dict[str, Change] = {}
        self._movement = Movement(self._old, self._new, self._changes, self._region)
        self._stored = StoredValues(self._new)
        self._facts: dict[Json, str] = {}
        if self._live:  # A stack's resources show how the conditions that are unknown here came out.
            for name, entry in self._old.resources.items():
                if isinstance(entry.present, Symbol) and self._facts.get(entry.present) != TRUE:
                    self._facts[entry.present] = TRUE if name in self._live.resources else FALSE

    def change_set(self) -> ChangeSet:
        names = list({**self._new.resources, **self._old.resources})
        dependants = defaultdict(list)
        for name, entry in self._new.resources.items():
            uses = [entry.properties, entry.attributes, entry.present, self._new.transforms[stack_of(name)]]
            for target in {found.resource for found in (*references_in(uses), *self._stored.read_in(uses))}:
                dependants[target].append(name)
        # A change only ever grows graver, so this ends even if the references form a cycle.
        waiting = names
        while waiting:
            affected: list[str] = []
            for name in waiting:
                change = self._judge(name)
                if change and change != self._changes.get(name):
                    self._changes[name] = change
                    affected += dependants[name]
            waiting = list(dict.fromkeys(affected))
        unchanged = [name for name in names if name not in self._changes and self._present(self._new, name) != FALSE]
        changes = [self._with_its_stack(self._changes[name]) for name in names if name in self._changes]
        return ChangeSet(
            self._sides, self._differ, _with_moves(with_successors(changes)), len(unchanged), self._outputs()
        )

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
            elif old[name].present != new[name].present or self._visible(self._in_place(old[name], new[name])):
                actions[name] = Action.CHANGE
        return actions

    def _judge(self, name: str) -> Change | None:
        was, will = self._present(self._old, name), self._present(self._new, name)
        if was == FALSE:
            return None if will == FALSE else self._addition(name, will == TRUE)
        if will == FALSE:
            return self._removal(name, was == TRUE)
        old, new = self._old.resources[name], self._new.resources[name]
        change = self._update(Change(name, new, Action.CHANGE, secret=old.secret or new.secret, old_type=old.type), old)
        loses_part = any(edit.action in (Action.MAY_LOSE_PART, Action.LOSE_PART) for edit in change.edits)
        if change.action is Action.REPLACE or (change.action.destructive and not loses_part):  # No policy saves a part.
            change = replace(change, fate=fate("UpdateReplacePolicy", old, new))
        if will not in (was, TRUE):
            outcome = fate("DeletionPolicy", old, new, also=change.fate)
            return replace(change, action=Action.MAY_REMOVE, reason="its condition may become false", fate=outcome)
        if will != was and not change.reason:
            return replace(change, reason="it is added if its condition was false, which is not known")
        return change if change.edits or change.reason else None

    def _addition(self, name: str, is_sure: bool) -> Change:
        change = Change(name, self._new.resources[name], Action.ADD)
        if not is_sure:
            return replace(change, reason="if its condition is true, which is not known")
        return replace(change, reason="its condition becomes true") if name in self._old.switched_off else change

    def _removal(self, name: str, is_sure: bool) -> Change:
        old = self._old.resources[name]
        new = self._new.resources.get(name) or self._new.switched_off.get(name)
        change = Change(name, old, Action.REMOVE, fate=fate("DeletionPolicy", old, new))
        if self._live and name in self._live.made_by_others:
            return replace(change, action=Action.MAY_REMOVE, reason=self._live.made_by_others[name])
        if not is_sure:  # Every stack that has it loses it, so `--fail-on certain` must not pass this.
            return replace(change, reason="wherever its condition was true, which is not known")
        return replace(change, reason="its condition becomes false") if new else change

    def _update(self, change: Change, old: Entry) -> Change:
        """Fills in the change of a resource that both sides have."""
        name, new = change.name, change.entry
        if old.type != new.type:
            return _retyped(change)
        if old.revision and new.revision and old.revision != new.revision:
            edits = self._in_place(old, new)
            reason = _new_revision(fate("DeletionPolicy", old, None))
        elif name in self._old.stacks and name in self._new.stacks:
            edits = self._visible(tuple(self._edits_of_stack(name, old, new)))
            reason = ""
        else:
            edits = self._visible(tuple(judge_update(old, new, self._differ, self._region)))
            reason = ""
        action = max((edit.action for edit in edits), key=gravity, default=Action.CHANGE)
        change = replace(change, action=action, edits=edits, reason=reason)
        keeps_old_revision = new.revision and fate("UpdateReplacePolicy", old, new).outcome == "retained"
        if action.destructive and (new.type in REVISED or keeps_old_revision):
            change = as_revision(change)
        if doubt := self._doubt(name, change.action):
            return replace(change, action=Action.MAY_REPLACE, reason=doubt)
        return change

    def _doubt(self, name: str, action: Action) -> str:
        """Why a resource may be replaced, whatever its own edits come to."""
        unread = [side.unread[name] for side in (self._new, self._old) if name in side.unread]
        if unread:
            first, last = unread[0].identity, unread[-1].identity
            is_same = len(unread) == 2 and first is not None and first in (REMOTE, last)
            if action.destructive or not is_same:
                return "; ".join(dict.fromkeys(why.reason for why in unread))
        if action.destructive:
            return ""
        if self._transforms_change(stack_of(name)):
            return self._doubts.get(name, "the template's other transforms change")
        return self._doubts.get(name, "")

    def _transforms_change(self, stack: str) -> bool:
        """Another macro also gets a different template if it moves past one of those that are applied here."""
        old, new = self._old.stacks[stack], self._new.stacks[stack]
        before, after = old.transform_order, new.transform_order
        is_reordered = [name for name in before if name in after] != [name for name in after if name in before]
        if is_reordered and macros_over(new.template, self._sides.trusted):
            return True
        return bool(self._differ(self._untrusted(self._old, stack), self._untrusted(self._new, stack)))

    def _untrusted(self, side: Side, stack: str) -> list[Json]:
        """Each of a stack's transforms is a list that starts with its name, but for SAM's untranslated Globals."""
        trusted = self._sides.trusted
        return [
            each
            for each in side.transforms[stack]
            if not (isinstance(each, list) and is_trusted(str(each[0]), trusted))
        ]

    def _in_place(self, old: Entry, new: Entry) -> tuple[Edit, ...]:
        found = self._differ(old.properties, new.properties) + self._differ(old.attributes, new.attributes)
        return tuple(Edit(difference, Action.CHANGE) for difference in found)

    def _edits_of_stack(self, name: str, old: Entry, new: Entry) -> Iterator[Edit]:
        """An update never replaces a nested stack, and its resources have rows of their own."""
        part, trusted = self._new.stacks[name], self._sides.trusted
        for edit in self._in_place(old, new):
            path = edit.difference.path
            doubt = ""
            if path[:1] == ("Parameters",):
                if any(path[1:2] in ((), (key,)) for key in part.rests_on):
                    doubt = "its loops need the next value, which is not known"
                elif macros_over(part.template, trusted) or set(macros_in(part.template, trusted)) - {INCLUDE}:
                    doubt = "its template has other macros, which may read it"
            elif path[:1] == ("Fn::Transform",):
                doubt = "its effect is not known"
            if path != ("TemplateURL",) or not self._live:  # Packaging gives every template another URL.
                yield Edit(edit.difference, Action.MAY_REPLACE, doubt) if doubt else edit

    def _with_its_stack(self, change: Change) -> Change:
        """What a removed nested stack holds goes with it, unless that stack or one around it is retained."""
        gone = []
        name = change.stack
        while name and change.fate:
            if name in self._changes and name not in self._new.stacks:
                gone.append(self._changes[name])
            name = stack_of(name)
        for stack in gone:
            if stack.fate and stack.fate.outcome == "retained":
                reason = f"it stays in the nested stack {stack.name}, which is retained"
                return replace(change, fate=stack.fate, reason=reason)
        if gone and not change.reason:
            return replace(change, reason=f"it goes with the nested stack {gone[-1].name}")
        return change

    def _differ(self, old: Json, new: Json) -> list[Difference]:
        found: list[Difference] = []
        for each in self._differences(old, new):
            if each.old != each.new and (text := self._movement.common_text(each.old, each.new)):
                found += self._differences(text, text, each.path)
            elif self._live and each.old != each.new and is_deployed_as(each.new, each.old, self._live.values):
                found += self._differences(each.new, each.new, each.path)
                if not _is_ascii(each.new):
                    found.append(each._replace(sure=False))
            elif self._live and any("?" in str(step) or not str(step).isascii() for step in each.path):
                found.append(each._replace(sure=False))  # The two keys may be one.
            else:
                found.append(each)
        return found

    def _differences(self, old: Json, new: Json, path: Path = ()) -> Iterator[Difference]:
        return differences(old, new, self._movement.moves, bool(self._live), path, reads=self._stored.read_by)

    def _visible(self, edits: tuple[Edit, ...]) -> tuple[Edit, ...]:
        """Text that differs from a stack's only where that has a `?` counts only if a change to it would be a loss."""
        visible = []
        for edit in edits:
            old, new = edit.difference.old, edit.difference.new
            if not (self._live and old != new and is_deployed_as(new, old, self._live.values)):
                visible.append(edit)
            elif edit.action.destructive or edit.refusal:
                visible.append(edit._replace(reason=_HIDDEN))
        return tuple(visible)


def _is_ascii(value: Json) -> bool:
    if isinstance(value, Symbol):
        return _is_ascii(list(value.parts))
    return all(map(_is_ascii, value)) if isinstance(value, list) else str(value).isascii()


def _retyped(change: Change) -> Change:
    reason = f"its Type was {change.old_type}"
    if any(is_sam({"Type": kind}) for kind in (change.old_type, change.entry.type)):
        return replace(
            change, action=Action.MAY_REPLACE, reason=f"{reason}, and SAM cannot translate one of the templates"
        )
    return replace(change, action=Action.REPLACE, reason=reason)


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
        return not is_swap or old.is_item or old.entry.properties == new.entry.properties

    marked = {}
    for old in (change for change in changes if change.action.removes):
        free = [new for new in added[old.logical_id, old.entry.type] if new.name not in marked and is_move(old, new)]
        if free:
            new = max(free, key=lambda each: each.entry.properties == old.entry.properties)
            reason = f"it moves to {new.name}, and CloudFormation makes it anew there"
            marked[old.name] = replace(old, moved_to=new.name, reason="; ".join(filter(None, (old.reason, reason))))
            marked[new.name] = replace(new, moved_from=old.name, reason=f"it moves from {old.name}")
    return [marked.get(change.name, change) for change in changes]
