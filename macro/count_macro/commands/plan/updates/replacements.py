"""What a change does to one resource, by cfn-lint's schema and by the rules that the schemas lack."""

from collections.abc import Iterable, Iterator

from ....analysis.differences import Differ, Difference, part_at
from ....analysis.schemas import NESTED_STACK, Pointer, Schema, schema_of
from ....core.templates import overlap
from ..changes import Action, Edit, gravity
from ..replacement.side import Entry
from .update_rules import Rule, Update, pointer_to, rules_of

ATTRIBUTES = ("CreationPolicy", "DeletionPolicy", "DependsOn", "Metadata", "UpdatePolicy", "UpdateReplacePolicy")
_BY_CASE = "it changes for some values of a parameter or region that is not given"
# A rule's effect if its condition holds, and if it may.
_ACTIONS = {
    "replaces": (Action.REPLACE, Action.MAY_REPLACE),
    "may replace": (Action.MAY_REPLACE, Action.MAY_REPLACE),
    "discards": (Action.LOSE_PART, Action.MAY_LOSE_PART),
    "may discard": (Action.MAY_LOSE_PART, Action.MAY_LOSE_PART),
}


def judge_update(old: Entry, new: Entry, differ: Differ, region: str | None) -> list[Edit]:
    """An edit for each property and attribute in which two resources of one type differ."""
    update = Update(old.properties, new.properties, new.attributes.get("UpdatePolicy"), differ)
    edits = [_judge(new.type, region, update, found) for found in differ(old.properties, new.properties)]
    for found in differ(old.attributes, new.attributes):
        if found.path[0] in ATTRIBUTES:
            edits.append(Edit(found, Action.CHANGE))
        else:
            edits.append(Edit(found, Action.MAY_REPLACE, "its effect is not known"))
    actions = {edit.action for edit in edits}
    if Action.REPLACE in actions:  # A new resource takes what the old one would refuse.
        return [edit._replace(refusal="", refused=False) for edit in edits]
    if Action.MAY_REPLACE in actions:
        return [edit._replace(refused=False) for edit in edits]
    return edits


def _judge(kind: str, region: str | None, update: Update, found: Difference) -> Edit:
    schema = schema_of(kind, region)
    steps = _steps(found)
    if kind == NESTED_STACK and steps[:1] == (schema.tags,):
        return Edit(found, Action.CHANGE)
    if schema.doubt or not steps:
        return Edit(found, Action.MAY_REPLACE, schema.doubt or "its properties are not known")
    fixed = list(_parts_at(schema.create_only, found, update.differ))
    if found.sure and any(part.sure for part in fixed):
        return Edit(found, Action.REPLACE)
    rules = [(rule, path) for rule in rules_of(kind) for path in rule.properties if _concerns(rule, path, steps)]
    answers = [(rule, update.meets(rule, path)) for rule, path in rules]
    applying = [(rule, met) for rule, met in answers if met is not False]
    edits = [_effect(found, rule, met) for rule, met in applying]
    if fixed:
        edits.append(Edit(found, Action.MAY_REPLACE, "any change to it replaces"))
    if not edits:
        settled = [pointer_to(path) for rule, path in rules if rule.settles]
        edits.append(_unruled(found, schema, settled, update.differ))
    edit = max(edits, key=lambda each: gravity(each.action))
    if found.in_some_cases and edit.action.destructive:
        edit = edit._replace(reason=f"{edit.reason}, and {_BY_CASE}")
    refusals = [(bool(met), rule.reason) for rule, met in applying if rule.effect == "fails"]
    refused, refusal = max(refusals, default=(False, ""))
    return edit._replace(refusal=refusal, refused=refused)


def _effect(found: Difference, rule: Rule, met: bool | None) -> Edit:
    if rule.effect not in _ACTIONS:
        return Edit(found, Action.CHANGE)
    if_met, if_unknown = _ACTIONS[rule.effect]
    return Edit(found, if_met if met else if_unknown, rule.reason)


def _unruled(found: Difference, schema: Schema, settled: list[Pointer], differ: Differ) -> Edit:
    """What the schema says of a difference to which no rule applies."""
    unsettled = [pointer for pointer in schema.conditional if not any(pointer[: len(at)] == at for at in settled)]
    if any(_parts_at(unsettled, found, differ)):
        return Edit(found, Action.MAY_REPLACE, "some changes to it replace")
    if _steps(found)[0] not in schema.properties:
        return Edit(found, Action.MAY_REPLACE, "cfn-lint's schema does not have it")
    return Edit(found, Action.CHANGE)


def _concerns(rule: Rule, path: str, steps: Pointer) -> bool:
    """Whether a difference lies above or under what the rule looks at."""
    pointer = pointer_to(path)
    watched = [(*pointer, name) for name in (rule.key, *rule.fields)] if rule.fields else [pointer]
    return any(overlap(pointer, steps) for pointer in watched)


def _parts_at(pointers: Iterable[Pointer], found: Difference, differ: Differ) -> Iterator[Difference]:
    """The parts of a difference that lie at or under one of the pointers."""
    steps = _steps(found)
    for pointer in pointers:
        if overlap(pointer, steps):
            rest = pointer[len(steps) :]
            yield from differ(part_at(found.old, rest), part_at(found.new, rest)) if rest else [found]


def _steps(found: Difference) -> Pointer:
    return tuple(step for step in found.path if isinstance(step, str))
