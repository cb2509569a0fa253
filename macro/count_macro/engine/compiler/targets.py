"""Finds the copies that a reference means: `Web(2)`, `Web(*)`, a paired `Web`, and `Web3` written out."""

from collections.abc import Callable
from itertools import pairwise

from ...core.diagnostics import Fault, Path, counted, shorten, show, show_all, unquoted
from ...core.evaluator import as_key
from ...core.values import OMITTED, Json, Spread, is_record, no_value, ref_name
from ..context import Place, Role, Site
from ..named_loops import Level, NamedLoop
from ..scope import Copy, Keys, Render, Scope
from ..syntax.selectors import Form, Reference, Selector
from .recognition import compile_selector
from .variables import no_resource


class MissingCondition(Fault):
    """A copy of a looped condition does not exist. Only the enclosing `Fn::If` can stand aside for it."""


class Unpaired(Fault):
    """A loop's bare name stands where it means no one copy."""


def compile_reference(reference: Reference, form: Form, site: Site) -> Render | None:
    section = site.context.conditions if form is Form.CONDITION else site.context.resources
    loop = section.loops.get(reference.name)
    if reference.name in site.context.loops and form is not Form.CONDITION and reference.name not in site.parameters:
        raise no_resource(reference.name)
    if loop is None:
        has_loops = site.context.resources.loops or site.context.conditions.loops
        return _compile_written_out(reference, form, site) if has_loops else None
    name = shorten(loop.name)
    if form in (Form.REF, Form.SUB) and loop.name in site.parameters and not (reference.selectors or reference.rest):
        if site.mode.eager:
            return None
        raise Fault(f"{name} is both a parameter and a looped resource.", "Rename the parameter.")
    return compile_looped(loop, reference, form, site)


def compile_looped(loop: NamedLoop, reference: Reference, form: Form, site: Site) -> Render:
    """A reference whose name is that of this loop."""
    name = shorten(loop.name)
    reference.check()
    if form is Form.GET_ATT and not reference.rest:
        raise Fault(f"Fn::GetAtt of {name} has no attribute.", f"Write it as {name}(key).Attribute.")
    if reference.selectors:
        return _compile_selected(loop, reference, form, site)
    slots = _paired_slots(loop, site, only_like=form is Form.DEPENDENCY)

    def paired_keys(scope: Scope) -> Keys:
        return tuple([None if slot is None else scope[slot].final_key() for slot in slots])

    if None not in slots:
        _refuse_idle_level(loop, slots, site)
        return _one(loop, paired_keys, reference, form, site)
    if form is Form.DEPENDENCY:
        return _many(loop, paired_keys, reference, form, site)
    # An event's API is usually one that all the copies share. A connector could grant access to the wrong copy.
    is_kept_api = form is Form.LOGICAL_ID and site.path[-1] != "Id" and loop.name in loop.kept_names
    if site.levels and not is_kept_api:
        advice = f"This loop does not pair with it: use ForEach: {{Like: {name}}}, or write"
        raise _unpaired(loop, advice, reference, form, site)
    return _compile_kept(loop, reference, form, site)


def _refuse_idle_level(loop: NamedLoop, slots: list[int | None], site: Site) -> None:
    """An inner loop over the copies that uses none of its variables would repeat the outer level's copy."""
    paired = [next(level for level in site.levels if level.slot == slot) for slot in slots]
    meant = []
    for own, outer in zip(loop.levels, paired, strict=True):
        inside = [level for level in site.levels if level.slot > outer.slot and level.source is own.source]
        idle = [level for level in inside if level.is_inherited and level.is_idle()]
        meant.append(idle[0] if idle else outer)
    if meant != paired:
        name = shorten(loop.name)
        inner_copy = name + "".join(f"({_key_of(level)})" for level in meant)
        outer_copy = name + "".join(f"({_key_of(level)})" for level in paired)
        raise Fault(
            f"{name} pairs with the outer loop here, so every item of the inner loop would get the same copy.",
            f"Write {inner_copy} for the inner loop's copy, or {outer_copy} for the outer one's.",
        )


def _key_of(level: Level) -> str:
    options = level.source.options
    if "Key" in options or "Chunk" in options or not (level.source.counts or _are_scalars(options["In"])):
        return f"{shorten(level.variable)}::Key"
    return shorten(level.variable)


def _are_scalars(source: Json) -> bool:
    return isinstance(source, list) and not any(isinstance(item, dict | list) for item in source)


def _unpaired(loop: NamedLoop, advice: str, reference: Reference, form: Form, site: Site) -> Fault:
    name = shorten(loop.name)
    one = name + "".join("(1)" if level.source.counts else "(key)" for level in loop.levels)
    also = f", as {name}(1) does for a count," if one == f"{name}(key)" else ""
    return Unpaired(
        f"{name} has many copies.", f"{advice} {one} for one{also} or {_for_all(loop, reference, form, site)}"
    )


def _for_all(loop: NamedLoop, reference: Reference, form: Form, site: Site) -> str:
    """How to use all the copies in this place."""
    name = shorten(loop.name)
    every = f"!Ref {name}(*)"
    if reference.rest and form is not Form.REF:
        every = f"!GetAtt {name}(*){shorten(reference.rest)}"
    if form is Form.CONDITION:
        return f"{name}(*) under Fn::Or or Fn::And for all."
    if _is_output_text(site):
        return f'!Join [",", {every}] for all. For an output per copy, add ForEach: {{Like: {name}}}.'
    per_item = f"For a list item per copy, start the item with - ForEach: {{Like: {name}}}."
    if form is Form.LOGICAL_ID:
        if "Destination" in site.path:
            return f"make the destination a list with the item - ForEach: {{Like: {name}}}."
        return f"loop Like: {name}."
    if form is Form.SUB or (site.role is Role.TEXT and site.place is Place.WHOLE and site.path[-2:] != ("Fn::Join", 1)):
        return f'!Join [",", {every}] for all as text.' + (f" {per_item}" if _is_in_list_item(site.path) else "")
    if site.place is Place.WHOLE and _is_in_list_item(site.path):
        return f"{name}(*) where a list fits. {per_item}"
    return f"{name}(*) for all."


def _is_output_text(site: Site) -> bool:
    """Whether this is an output's `Value` or export name, or a branch of an `Fn::If` that is."""
    steps = [step for step in site.path[2:] if step not in ("Yield", "Fn::If", 1, 2)]
    is_value = site.path[:1] == ("Outputs",) and steps in (["Value"], ["Export", "Name"])
    return is_value and site.role is Role.TEXT and site.place is Place.WHOLE


def _is_in_list_item(path: Path) -> bool:
    """A function's arguments are no list items."""
    return any(isinstance(step, int) and not str(before).startswith("Fn::") for before, step in pairwise(path))


def _compile_kept(loop: NamedLoop, reference: Reference, form: Form, site: Site) -> Render:
    def render(scope: Scope) -> Json:
        if loop.name in loop.plan.get().by_name:
            return form.build(loop.name, reference.rest)
        fault = _unpaired(loop, "Write", reference, form, site)
        if loop.name in loop.kept_names:
            return missing(fault, form, site, scope)
        raise fault

    return render


def _compile_written_out(reference: Reference, form: Form, site: Site) -> Render | None:
    section, name = site.context.conditions if form is Form.CONDITION else site.context.resources, reference.name
    if reference.selectors and not name and form is not Form.SUB:
        raise Fault(
            "This is neither a reference nor an expression.", "For a field of a computed value, put that in Let."
        )
    if reference.selectors and form is not Form.SUB and "${" not in name:
        near = (name, section.loops)
        raise Fault(f"{shorten(name)} is not looped, so it has no copies.", "Name a loop before the brackets.", near)
    loop = None if reference.selectors or name in site.parameters else section.claimant(name)
    if loop is None or (not loop.is_waiting and section.resolves(name)):
        return None

    def render(scope: Scope) -> Json:
        if section.resolves(name):
            return form.build(name, reference.rest)
        suffix = name[len(loop.name) :]
        if name in loop.kept_names or suffix[0].isdigit():
            return missing(_not_written_so(loop, name), form, site, scope)
        example = shorten(loop.name + ("${Each}" if loop.counts else "${Each | pascal}") + suffix)
        raise Fault(f"SAM will not make {show(name)}: it names things after each copy.", f"Write {example}.")

    return render


def _compile_selected(loop: NamedLoop, reference: Reference, form: Form, site: Site) -> Render:
    selectors = reference.selectors
    depth = len(loop.levels)
    name = shorten(loop.name)
    if len(selectors) == 1 and selectors[0].is_all:
        selectors *= depth
    if len(selectors) != depth:
        raise Fault(
            f"{name} has {counted(depth, 'level')}, and the reference selects {len(selectors)}.",
            f"Write {name}{'(key)' * depth}, with * for all of a level.",
        )
    pickers = [_compile_picker(selector, loop, level, site) for level, selector in enumerate(selectors)]
    resolve = _many if any(selector.is_all for selector in selectors) else _one
    return resolve(loop, lambda scope: tuple([pick(scope) for pick in pickers]), reference, form, site)


def _compile_picker(selector: Selector, loop: NamedLoop, level: int, site: Site) -> Callable[[Scope], str | None]:
    expression = None if selector.exact or selector.is_all else compile_selector(selector.text, site)
    if expression is None:
        return lambda _: None if selector.is_all else selector.text
    text = shorten(selector.text)

    def pick(scope: Scope) -> str:
        if selector.text in loop.plan.get().keys_at(level):
            raise Fault(
                f"{text} is both a key of {shorten(loop.name)} and a variable or parameter.",
                f"For the key, quote it: {shorten(loop.name)}('{text}'). For the value, write ({text} | pad 1).",
            )
        value = expression(scope)
        if is_record(value) and selector.text in site.variables:
            raise Fault(f"{text} is a record, and a key is needed here.", f"Write {text}::Key, or a field of it.")
        return ref_name(value) or as_key(site.evaluator.value(value))

    return site.parameters.for_deciding(pick)


def _one(loop: NamedLoop, keys_of: Callable[[Scope], Keys], reference: Reference, form: Form, site: Site) -> Render:
    def render(scope: Scope) -> Json:
        keys = keys_of(scope)
        copy = loop.plan.get().by_keys.get(keys)
        if copy is None:
            return missing(_no_copy(loop, _shown(loop, keys, reference)), form, site, scope)
        return form.build(copy.name, reference.rest)

    return render


def _many(loop: NamedLoop, keys_of: Callable[[Scope], Keys], reference: Reference, form: Form, site: Site) -> Render:
    if form is Form.SUB:
        fix = f"Use Fn::Join: {_for_all(loop, reference, form, site)}"
        raise Fault(f"{shorten(loop.name)}(*) is a list, and text is needed here.", fix)
    if form is Form.LOGICAL_ID or _is_output_text(site):
        advice = _for_all(loop, reference, form, site)
        fix = f"Select one copy, or {advice}" if form is Form.LOGICAL_ID else f"Select one copy, or write {advice}"
        raise Fault(f"{shorten(loop.name)}(*) is a list, and one value is needed here.", fix)
    known = site.context.listings.setdefault((loop, form, reference.rest, site.mode.counted), {})

    def render(scope: Scope) -> Json:
        keys = keys_of(scope)
        own = site.owner.condition(scope) if site.owner.condition else None
        own = own if isinstance(own, str) else None
        if (keys, own) not in known:
            copies = loop.plan.get().matching(keys)
            if copies is None:
                missing(_no_copy(loop, _shown(loop, keys, reference)), form, site, scope)
                return Spread()
            listed = [_listed(loop, copy, own, reference, form, site) for copy in copies]
            known[keys, own] = Spread(filter(None, listed))
        return known[keys, own]

    return render


def _listed(loop: NamedLoop, copy: Copy, own: str | None, reference: Reference, form: Form, site: Site) -> Json:
    """The copy as an item of a list of copies, or None if it is left out."""
    built = form.build(copy.name, reference.rest)
    condition = loop.condition_of(copy)
    if condition is None or form is Form.DEPENDENCY:
        return built
    if site.mode.counted and condition == own:
        return built if site.context.may_exist(loop, copy) else None
    if site.mode.counted:
        return built if site.evaluator.holds(condition) else None
    return built if condition == own else {"Fn::If": [condition, built, no_value()]}


def _shown(loop: NamedLoop, keys: Keys, reference: Reference) -> str:
    written = "".join(f"({selector.text})" for selector in reference.selectors if not selector.exact)
    picked = ", ".join("*" if key is None else show(key) for key in keys[:5])
    is_literal = written == "".join(f"({key or '*'})" for key in keys)
    return picked if is_literal or not written else f"{picked}, which is {shorten(written)[1:-1]}"


def _no_copy(loop: NamedLoop, wanted: str) -> Fault:
    plan = loop.plan.get()
    sources = dict.fromkeys(name for offer in plan.offers[:10] for name in offer.batch.parameters)
    because = f" (from parameter {shorten(', '.join(sources))})" if sources else ""
    fix = "Refer to one of them, or put the reference under a condition."
    return Fault(
        f"{shorten(loop.name)} has no copy {wanted}.",
        f"Its keys are: {show_all(plan.labels)}{because}. {fix}",
        (wanted.partition('"')[2].partition('"')[0], plan.labels),
    )


def _not_written_so(loop: NamedLoop, name: str) -> Fault:
    renamed = loop.plan.get().by_keys.get((name.removeprefix(loop.name),))
    if renamed is None:
        return _no_copy(loop, f"named {unquoted(name)}")
    selector = unquoted(f"{loop.name}({renamed.keys[0]})")
    return Fault(f"There is no {unquoted(name)}: that copy is named {unquoted(renamed.name)}.", f"Write {selector}.")


def missing(fault: Fault, form: Form, site: Site, scope: Scope) -> Json:
    """What a reference to a missing copy becomes where CloudFormation will not look. Elsewhere it is an error."""
    if form is Form.CONDITION:
        raise MissingCondition(fault.cause, fault.fix, fault.near)
    if not site.is_switched_off(scope):
        raise fault
    return OMITTED if form in (Form.SUB, Form.DEPENDENCY) else no_value()


def _paired_slots(loop: NamedLoop, site: Site, *, only_like: bool) -> list[int | None]:
    """For each level of the loop, the slot of the item in scope that has its key, or None if no level pairs.

    This looks only at how the loops are written, never at today's values.
    """
    if site.owner.loop is loop and len(site.levels) >= len(loop.levels):
        return [level.slot for level in loop.levels]
    slots: list[int | None] = []
    for level in loop.levels:
        matches = [other for other in site.levels if _matches(level, other, only_like)]
        if len(matches) > 1:
            matches = [other for other in matches if other.variable == level.variable]
        is_paired = len(matches) == 1 and matches[0].slot not in slots
        slots.append(matches[0].slot if is_paired else None)
    return slots


def _matches(level: Level, other: Level, only_like: bool) -> bool:
    if level.source is other.source:
        return True
    return not only_like and _as_written(level.source.written) == _as_written(other.source.written)


def _as_written(node: Json) -> Json:
    if isinstance(node, dict):
        return {_as_written(key): _as_written(value) for key, value in node.items()}
    if isinstance(node, list):
        return [_as_written(item) for item in node]
    return str(node).lower() if isinstance(node, bool) else str(node)
