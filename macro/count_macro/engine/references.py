"""Resolves references to copies: `Web(2)`, `Web(*)`, a paired `Web`, and `Web3` written out."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from .diagnostics import Fault, shorten, show, show_all, unquoted
from .evaluation import as_key
from .pairing import paired_slots
from .plans import Keys
from .scope import Copy, Render, Scope, keys_in
from .selectors import Form, Reference, Selector
from .site import Place, Site
from .values import OMITTED, Json, Spread, no_value, ref_name
from .variables import compile_selector

if TYPE_CHECKING:
    from .planning import NamedLoop


class MissingCondition(Fault):
    """A copy of a looped condition does not exist. Only the enclosing `Fn::If` can stand aside for it."""


def compile_reference(reference: Reference, form: Form, site: Site) -> Render | None:
    section = site.run.conditions if form is Form.CONDITION else site.run.resources
    loop = section.loops.get(reference.name)
    if loop is None:
        return _compile_written_out(reference, form, site) if site.run.has_named_loops else None
    name = shorten(loop.name)
    if (
        form in (Form.REF, Form.SUB)
        and loop.name in site.run.parameters
        and not (reference.selectors or reference.rest)
    ):
        if site.eager:
            return None
        raise Fault(f"{name} is both a parameter and a looped resource.", "Rename the parameter.")
    reference.check()
    if form is Form.GET_ATT and not reference.rest:
        raise Fault(f"Fn::GetAtt of {name} has no attribute.", f"Write it as {name}(key).Attribute.")
    if reference.selectors:
        return _compile_selected(loop, reference, form, site)
    slots = paired_slots(loop, site, only_like=form is Form.DEPENDENCY)
    if slots:
        return _one(loop, lambda scope: keys_in(scope, slots), reference, form, site)
    if form is Form.DEPENDENCY:
        return _many(loop, lambda _: (None,) * len(loop.levels), reference, form, site)
    if site.levels:
        raise _unpaired(loop, "This loop does not pair with it: use ForEach: {Like: " + name + "}, or write")
    return _compile_kept(loop, reference, form, site)


def _unpaired(loop: "NamedLoop", advice: str) -> Fault:
    name = shorten(loop.name)
    one = name + "".join("(1)" if level.source.counts else "(key)" for level in loop.levels)
    also = f", as {name}(1) does for a count," if one == f"{name}(key)" else ""
    return Fault(f"{name} has many copies.", f"{advice} {one} for one{also} or {name}(*) for all.")


def _compile_kept(loop: "NamedLoop", reference: Reference, form: Form, site: Site) -> Render:
    def render(scope: Scope) -> Json:
        if loop.name in loop.plan.get().by_name:
            return form.build(loop.name, reference.rest)
        fault = _unpaired(loop, "Write")
        if loop.name in loop.kept_names:
            return missing(fault, form, site, scope)
        raise fault

    return render


def _compile_written_out(reference: Reference, form: Form, site: Site) -> Render | None:
    section, name = site.run.conditions if form is Form.CONDITION else site.run.resources, reference.name
    if reference.selectors and form is not Form.SUB and "${" not in name:
        near = (name, section.loops)
        raise Fault(f"{shorten(name)} is not looped, so it has no copies.", "Name a loop before the brackets.", near)
    if reference.selectors or name in site.run.parameters or not (loop := section.claimant(name)):
        return None
    if not loop.is_waiting and section.resolves(name):
        return None

    def render(scope: Scope) -> Json:
        if section.resolves(name):
            return form.build(name, reference.rest)
        suffix = name[len(loop.name) :]
        if name in loop.kept_names or suffix[0].isdigit():
            return missing(_not_written_so(loop, name), form, site, scope)
        example = shorten(f"{loop.name}${{Each{'' if loop.counts else ' | pascal'}}}{suffix}")
        spelled = "" if loop.counts else f" (for a count, {shorten(f'{loop.name}${{Each}}{suffix}')})"
        raise Fault(f"SAM will not make {show(name)}: it names things after each copy.", f"Write {example}{spelled}.")

    return render


def _compile_selected(loop: "NamedLoop", reference: Reference, form: Form, site: Site) -> Render:
    selectors, depth, name = reference.selectors, len(loop.levels), shorten(loop.name)
    if len(selectors) == 1 and selectors[0].is_all:
        selectors *= depth
    if len(selectors) != depth:
        raise Fault(
            f"{name} has {depth} level{'s' * (depth > 1)}, and the reference selects {len(selectors)}.",
            f"Write {name}{'(key)' * depth}, with * for all of a level.",
        )
    pickers = [_compile_picker(selector, loop, level, site) for level, selector in enumerate(selectors)]
    resolve = _many if any(selector.is_all for selector in selectors) else _one
    return resolve(loop, lambda scope: tuple([pick(scope) for pick in pickers]), reference, form, site)


def _compile_picker(selector: Selector, loop: "NamedLoop", level: int, site: Site) -> Callable[[Scope], str | None]:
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
        return ref_name(value) or as_key(site.run.evaluator.value(value))

    return pick


def _one(loop: "NamedLoop", keys_of: Callable[[Scope], Keys], reference: Reference, form: Form, site: Site) -> Render:
    def render(scope: Scope) -> Json:
        keys = keys_of(scope)
        copy = loop.plan.get().by_keys.get(keys)
        if copy is None:
            return missing(_no_copy(loop, _shown(loop, keys, reference)), form, site, scope)
        site.run.budget.spend(len(copy.name))
        return form.build(copy.name, reference.rest)

    return render


def _many(loop: "NamedLoop", keys_of: Callable[[Scope], Keys], reference: Reference, form: Form, site: Site) -> Render:
    if form is Form.SUB:
        name = shorten(loop.name)
        raise Fault(f"{name}(*) is a list, and text is needed here.", f'Use Fn::Join: !Join [",", !Ref {name}(*)].')
    known = site.run.listings.setdefault((loop, form, reference.rest, site.counted), {})

    def render(scope: Scope) -> Json:
        keys, own = keys_of(scope), site.condition(scope) if site.condition else None
        own = own if isinstance(own, str) else None
        if (keys, own) not in known:
            copies = loop.plan.get().matching(keys)
            if copies is None:
                missing(_no_copy(loop, _shown(loop, keys, reference)), form, site, scope)
                return Spread()
            listed = Spread(filter(None, (_listed(loop, copy, own, reference, form, site) for copy in copies)))
            known[keys, own] = listed, len(str(listed))
            site.run.budget.spend(len(listed))
        listed, size = known[keys, own]
        if site.place is not Place.CONSUMED:
            site.run.budget.spend(size)
        return listed

    return render


def _listed(loop: "NamedLoop", copy: Copy, own: str | None, reference: Reference, form: Form, site: Site) -> Json:
    """The copy as an item of a list of copies, or None if it is left out."""
    built, condition = form.build(copy.name, reference.rest), loop.condition_of(copy)
    if condition is None or form is Form.DEPENDENCY:
        return built
    if site.counted and condition == own:
        return built if loop.may_exist(copy) else None
    if site.counted:
        return built if site.run.evaluator.holds(condition) else None
    return built if condition == own else {"Fn::If": [condition, built, no_value()]}


def _shown(loop: "NamedLoop", keys: Keys, reference: Reference) -> str:
    written = "".join(f"({selector.text})" for selector in reference.selectors if not selector.exact)
    picked = ", ".join("*" if key is None else show(key) for key in keys[:5])
    is_literal = written == "".join(f"({key or '*'})" for key in keys)
    return picked if is_literal or not written else f"{picked}, which is {shorten(written)[1:-1]}"


def _no_copy(loop: "NamedLoop", wanted: str) -> Fault:
    plan = loop.plan.get()
    sources = dict.fromkeys(name for offer in plan.offers[:10] for name in offer.batch.parameters)
    because = f" (from parameter {shorten(', '.join(sources))})" if sources else ""
    fix = "Refer to one of them, or put the reference under a condition."
    return Fault(
        f"{shorten(loop.name)} has no copy {wanted}.",
        f"Its keys are: {show_all(plan.labels)}{because}. {fix}",
        (wanted.partition('"')[2].partition('"')[0], plan.labels),
    )


def _not_written_so(loop: "NamedLoop", name: str) -> Fault:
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
