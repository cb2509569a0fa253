"""Whether a change to one resource replaces it, by cfn-lint's schema and by the rules that the schemas lack."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ....analysis.differences import Difference, part_at
from ....analysis.schemas import NESTED_STACK, Pointer, schema_of
from .side import Entry
from .update_rules import Differ, Rule, Update, pointer_to, rules_of

ATTRIBUTES = ("CreationPolicy", "DeletionPolicy", "DependsOn", "Metadata", "UpdatePolicy", "UpdateReplacePolicy")
_GRAVEST_FIRST = (True, None, False)


class Verdict(NamedTuple):
    """What one difference does to its resource. `replaces` is None if it may replace it, or would fail the update.

    `reason` is a clause that holds no value of the template. `refused` is true if the update is certain to fail.
    """

    difference: Difference
    replaces: bool | None
    reason: str = ""
    refused: bool = False


def judge_update(old: Entry, new: Entry, differ: Differ, region: str | None) -> list[Verdict]:
    """A verdict for each property and attribute in which two resources of one type differ."""
    update = Update(old.properties, new.properties, new.attributes.get("UpdatePolicy"), differ)
    verdicts = [_judge(new.type, region, update, found) for found in differ(old.properties, new.properties)]
    for found in differ(old.attributes, new.attributes):
        harmless = found.path[0] in ATTRIBUTES
        verdicts.append(Verdict(found, False) if harmless else Verdict(found, None, "its effect is not known"))
    return verdicts


def _judge(kind: str, region: str | None, update: Update, found: Difference) -> Verdict:
    schema = schema_of(kind, region)
    steps = _steps(found)
    if kind == NESTED_STACK and steps[:1] == (schema.tags,):
        return Verdict(found, False)
    if schema.doubt or not steps:
        return Verdict(found, None, schema.doubt or "its properties are not known")
    fixed = list(_parts_at(schema.create_only, found, update.differ))
    if any(part.sure for part in fixed):
        return Verdict(found, True)
    rules = [(rule, path) for rule in rules_of(kind) for path in rule.properties if _concerns(rule, path, steps)]
    answers = [(rule, update.meets(rule, path)) for rule, path in rules]
    ruled = [_verdict(found, rule, met) for rule, met in answers if met is not False]
    if ruled:
        return min(ruled, key=lambda verdict: _GRAVEST_FIRST.index(verdict.replaces))
    if fixed:
        return Verdict(found, None, "any change to it replaces")
    settled = [pointer_to(path) for rule, path in rules if rule.settles]
    unsettled = [pointer for pointer in schema.conditional if not any(pointer[: len(at)] == at for at in settled)]
    if any(_parts_at(unsettled, found, update.differ)):
        return Verdict(found, None, "some changes to it replace")
    if steps[0] not in schema.properties:
        return Verdict(found, None, "cfn-lint's schema does not have it")
    return Verdict(found, False)


def _verdict(found: Difference, rule: Rule, met: bool | None) -> Verdict:
    if rule.effect == "in place":
        return Verdict(found, False)
    if rule.effect == "fails":
        return Verdict(found, None, f"the update {'would' if met else 'may'} fail: {rule.reason}", bool(met))
    if rule.effect == "replaces" and met:
        return Verdict(found, True, rule.reason)
    return Verdict(found, None, rule.reason)


def _concerns(rule: Rule, path: str, steps: Pointer) -> bool:
    """Whether a difference lies above or under what the rule looks at."""
    pointer = pointer_to(path)
    watched = [(*pointer, name) for name in (rule.key, *rule.fields)] if rule.fields else [pointer]
    return any(_overlap(pointer, steps) for pointer in watched)


def _parts_at(pointers: Iterable[Pointer], found: Difference, differ: Differ) -> Iterator[Difference]:
    """The parts of a difference that lie at or under one of the pointers."""
    steps = _steps(found)
    for pointer in pointers:
        if _overlap(pointer, steps):
            rest = pointer[len(steps) :]
            yield from differ(part_at(found.old, rest), part_at(found.new, rest)) if rest else [found]


def _steps(found: Difference) -> Pointer:
    return tuple(step for step in found.path if isinstance(step, str))


def _overlap(one: Pointer, other: Pointer) -> bool:
    return one[: len(other)] == other[: len(one)]
