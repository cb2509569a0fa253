"""Decides what an update does to each resource. Whatever is in doubt counts as destructive."""

from collections import defaultdict, deque
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from ..engine.values import Json
from ..resolution.resolver import FALSE, TRUE
from ..resolution.symbols import Reference, Symbol, references_in
from .differences import Difference, differences, part_at
from .policies import Fate, fate
from .schemas import NESTED_STACK, Pointer, holds_data, outlasts_update, schema_of
from .serverless import TRANSLATIONS, deployed_type, is_serverless, updates_in_place
from .versions import Entry, Version

_ATTRIBUTES = ("CreationPolicy", "DeletionPolicy", "DependsOn", "Metadata", "UpdatePolicy", "UpdateReplacePolicy")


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


@dataclass(frozen=True)
class Change:
    """`entry` is the new resource if there is one. `fate` is what becomes of the old one, if it may go."""

    name: str
    entry: Entry
    action: Action
    edits: tuple[Edit, ...] = ()
    reason: str = ""
    fate: Fate | None = None
    secret: bool = False
    old_type: str = ""

    @property
    def holds_data(self) -> bool:
        return holds_data(self.old_type or self.entry.type)


@dataclass
class Plan:
    changes: list[Change]
    unchanged: int
    outputs: dict[str, Action] = field(default_factory=dict)

    @property
    def destructive(self) -> bool:
        return any(change.action.destructive for change in self.changes)


def compare(old: Version, new: Version, region: str | None = None, deployed: Collection[str] | None = None) -> Plan:
    """`deployed` names the resources of the stack that `old` came from, if it came from one."""
    return _Comparison(old, new, region, deployed).plan()


class _Comparison:
    def __init__(self, old: Version, new: Version, region: str | None, deployed: Collection[str] | None) -> None:
        self._old, self._new, self._region, self._live = old, new, region, deployed is not None
        self._changes: dict[str, Change] = {}
        self._facts: dict[Json, str] = {}
        if deployed is not None:  # A stack's resources show how the conditions that are unknown here came out.
            for name, entry in old.resources.items():
                if isinstance(entry.present, Symbol) and self._facts.get(entry.present) != TRUE:
                    self._facts[entry.present] = TRUE if name in deployed else FALSE

    def plan(self) -> Plan:
        names = list({**self._new.resources, **self._old.resources})
        dependants = defaultdict(list)
        for name, entry in self._new.resources.items():
            for target in {found.resource for found in references_in([entry.properties, entry.attributes])}:
                dependants[target].append(name)
        # A change only ever grows graver, so this ends even if the references form a cycle.
        waiting = deque(names)
        while waiting:
            name = waiting.popleft()
            if (change := self._judge(name)) and change != self._changes.get(name):
                self._changes[name] = change
                waiting.extend(other for other in dependants[name] if other not in waiting)
        unchanged = sum(name not in self._changes and self._present(self._new, name) != FALSE for name in names)
        return Plan([self._changes[name] for name in names if name in self._changes], unchanged, self._outputs())

    def _present(self, version: Version, name: str) -> Json:
        present = version.resources[name].present if name in version.resources else FALSE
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
        action, edits, reason = self._update(old, new)
        outcome = fate("UpdateReplacePolicy", old, new) if action.destructive else None
        if will not in (was, TRUE):
            action, reason = Action.MAY_REMOVE, "its condition may become false"
            outcome = fate("DeletionPolicy", old, new, also=outcome)
        elif will != was:
            reason = reason or "it is added if its condition was false, which is not known"
        if not edits and not reason:
            return None
        return Change(name, new, action, edits, reason, outcome, old.secret or new.secret, old.type)

    def _update(self, old: Entry, new: Entry) -> tuple[Action, tuple[Edit, ...], str]:
        if old.type != new.type:
            reason = f"its Type was {old.type}"
            if deployed_type(old.type) == deployed_type(new.type):
                return Action.MAY_REPLACE, (), f"{reason}, and SAM's translation is not previewed"
            return Action.REPLACE, (), f"{reason}; CloudFormation refuses a new Type, so give it a new logical ID"
        edits = [self._edit(new.type, found) for found in self._differ(old.properties, new.properties)]
        for found in self._differ(old.attributes, new.attributes):
            harmless = found.path[0] in _ATTRIBUTES
            edits.append(Edit(found, Action.CHANGE) if harmless else _doubtful(found, "its effect is not known"))
        action = max((edit.action for edit in edits), key=list(Action).index, default=Action.CHANGE)
        if self._old.transforms != self._new.transforms and not action.destructive:
            return Action.MAY_REPLACE, tuple(edits), "the template's other transforms change"
        return action, tuple(edits), ""

    def _differ(self, old: Json, new: Json) -> list[Difference]:
        return list(differences(old, new, self._moves, self._live))

    def _edit(self, kind: str, found: Difference) -> Edit:
        schema = schema_of(kind, self._region)
        steps = tuple(step for step in found.path if isinstance(step, str))
        if deployed_type(kind) == NESTED_STACK and steps[:1] == (schema.tags,):
            return Edit(found, Action.CHANGE)
        if schema.doubt or not steps:
            return _doubtful(found, schema.doubt or "its properties are not known")
        if is_serverless(kind):
            if updates_in_place(kind, steps, is_new=found.old is None):
                return Edit(found, Action.CHANGE)
            own_role_goes = steps == ("Role",) and found.old is None
            steps = (TRANSLATIONS[kind].renamed.get(steps[0], steps[0]), *steps[1:])
            if own_role_goes or steps[0] not in schema.properties:
                return _doubtful(found, "SAM may replace or remove what it makes from this")
        if hits := self._hits(schema.create_only, steps, found):
            sure = any(hit.sure for hit in hits)
            return Edit(found, Action.REPLACE) if sure else _doubtful(found, "any change to it replaces")
        if self._hits(schema.conditional, steps, found):
            return _doubtful(found, "some changes to it replace")
        if steps[0] not in schema.properties:
            return _doubtful(found, "cfn-lint's schema does not have it")
        return Edit(found, Action.CHANGE)

    def _hits(self, pointers: tuple[Pointer, ...], steps: Pointer, found: Difference) -> list[Difference]:
        """The parts of a difference that lie at or under one of the pointers."""
        hits = []
        for pointer in pointers:
            if pointer[: len(steps)] == steps[: len(pointer)]:
                rest = pointer[len(steps) :]
                hits += self._differ(part_at(found.old, rest), part_at(found.new, rest)) if rest else [found]
        return hits

    def _moves(self, target: Reference) -> bool | None:
        change = self._changes.get(target.resource)
        if change is None or change.action is Action.ADD:
            return False
        kind = change.entry.type
        schema = schema_of(kind, self._region)
        if change.action is Action.REPLACE:
            return target.attribute in ("", "Arn", *schema.identifiers) or None
        if change.action.destructive:
            return False if deployed_type(kind) == NESTED_STACK and not target.attribute else None
        edited = {str(edit.difference.path[0]) for edit in change.edits}.difference(_ATTRIBUTES)
        return False if outlasts_update(kind, schema, target.attribute, edited) else None


def _doubtful(found: Difference, doubt: str) -> Edit:
    return Edit(found, Action.MAY_REPLACE, doubt)
