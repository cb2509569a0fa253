"""Gives a loop's variables their slots, and runs through its levels. Named and inner loops share this."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from ...core.diagnostics import Fault, Unknown, shorten
from ...core.lazy import Lazy
from ...core.limits import Cost
from ...core.templates import walk
from ...core.values import Json, Pieces, function_name, ref_name, standalone
from ..context import Level, Looped, Role, Site, Source, Variable
from ..scope import SKIPPED, Offer, Scope
from ..syntax.expressions import heads
from ..syntax.loops import CYCLE, DEFAULT_VARIABLE, LevelOptions, expressions_in, uses_variable
from ..syntax.selectors import parse_reference
from .arranging import compile_arrangement, compile_distinct
from .details import compile_details
from .items import compile_batch
from .options import compile_decision, compile_option, option_site
from .slips import refuse_as_data, refuse_as_test

_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


# Extends a scope by each item of one level. It adds to the list what the level offered, if it is given one.
Step = Callable[[Scope, list[Offer] | None], Iterator[Scope]]


class _Stage(NamedTuple):
    options: LevelOptions
    outer: Site
    inner: Site
    like: Looped | None


class Loop:
    """`node` is all that may use the variables. `site` becomes the place of its body, with its variables in scope."""

    def __init__(self, node: Json, levels: list[LevelOptions], site: Site) -> None:
        self._outer = site
        self._steps: list[Step] = []
        self._stages: list[_Stage] = []
        for options in levels:
            self._stages.append(_declare(options, site, node))
            site = self._stages[-1].inner
        self.site = site
        self.models = [stage.like for stage in self._stages if stage.like]
        self.levels = site.levels[len(self._outer.levels) :]
        self.variables = {name: found for name, found in site.variables.items() if found.slot >= self._outer.slots}
        self.lets = [variable.slot for variable in self.variables.values() if variable.is_let]

    def compile(self) -> list[Step]:
        """Compiles the options. That is apart from the variables, as options may refer to loops that refer back."""
        if not self._steps:
            self._steps = [_compile_step(stage) for stage in self._stages]
        return self._steps

    @cached_property
    def _fewest_visits(self) -> int:
        """Levels that are counts from parameters or literals show a huge product before any item is made."""
        visits, product = 0, 1
        for options, outer, _, _ in self._stages:
            count = options.written.get("Count")
            if not (isinstance(count, int | str) or ref_name(count) in outer.parameters):
                break
            try:
                product *= max(0, outer.evaluator.whole(count, "Count"))
            except Fault:
                break  # The level reports it in its place.
            visits += product
            if "Where" in options.written:
                break
        return visits

    def scopes(self, scope: Scope, offers: list[Offer] | None = None) -> Iterator[Scope]:
        def descend(scopes: Iterator[Scope], step: Step) -> Iterator[Scope]:
            return (inner for outer in scopes for inner in step(outer, offers))

        if len(self._stages) > 1 and self._fewest_visits > self.site.budget.limits.items:
            self.site.budget.visit(self._fewest_visits)
        first, *others = self.compile()
        scopes = first(scope, offers)
        for step in others:
            scopes = descend(scopes, step)
        return scopes


def compute_lets(slots: list[int], scope: Scope) -> None:
    """A `Let` is computed on demand; this finds the faults in those that the body does not use."""
    for slot in slots:
        scope[slot].get()


def _declare(options: LevelOptions, outer: Site, node: Json) -> _Stage:
    written, first = options.written, outer.slots
    name_site, like = outer.moved(options.path_of("As" if "As" in written else options.kind)), None
    if options.kind == "Like":
        like = outer.moved(options.path_of("Like")).reading(lambda _: written, lambda _: _like(written, outer))(())
        shift = first - 1
        renamed = {like.levels[0].variable: written["As"]} if "As" in written else {}
        names = [(renamed.get(name, name), found, name_site) for name, found in like.variables.items()]
        is_idle = cache(partial(_is_unused, {name for name, _, _ in names}, node))
        levels = [
            Level(renamed.get(name, name), slot + shift, source, is_idle, True)
            for name, slot, source, *_ in like.levels
        ]
    else:
        own = written.get("As", DEFAULT_VARIABLE)
        levels = [Level(own, first, _source(options, outer), cache(partial(_is_unused, {own}, node)))]
        names = [(levels[0].variable, Variable(0, False, "Defaults" in written), name_site)]
    names += [
        (name, Variable(0, True, False), outer.moved(options.path_of("Let")).at(name))
        for name in written.get("Let", ())
    ]
    variables = dict(outer.variables)
    for slot, (name, variable, site) in enumerate(names, first):
        if fault := _name_fault(name, variable.is_let, variables, outer):
            raise site.report(fault)
        variables[name] = variable._replace(slot=slot)
    inner = outer._replace(variables=variables, levels=(*outer.levels, *levels), slots=first + len(names), in_loop=True)
    return _Stage(options, outer._replace(pending=frozenset(written.get("Let", ()))), inner, like)


def _is_unused(variables: set[str], node: Json) -> bool:
    """A selector also stands bare, as in `DependsOn`."""
    references = (parse_reference(text) for _, text in walk(node) if isinstance(text, str))
    selected = (name for reference in references for selector in reference.selectors for name in heads(selector.text))
    return not uses_variable(node, variables) and variables.isdisjoint(selected)


def _source(options: LevelOptions, outer: Site) -> Source:
    written, node = options.written, options.written[options.kind]
    deciding = {options.kind: node, "Start": written.get("Start", 1), "Key": written.get("Key")}
    if "Chunk" in written or ("OrderBy" in written and "Key" in written and _uses_position(written, outer)):
        deciding |= {"Chunk": written.get("Chunk"), "OrderBy": written.get("OrderBy")}
    literal = options.kind == "In" and not any(map(_is_computed, (node, written.get("Chunk"))))
    return Source(written, deciding, counts=options.kind == "Count", literal=literal)


def _is_computed(node: Json) -> bool:
    return bool(function_name(node)) or (isinstance(node, str) and "${" in node)


def _uses_position(written: dict[str, Json], site: Site) -> bool:
    """Whether the key may depend on the order, so that the same key means another item in another order."""
    texts = expressions_in([written.get(option) for option in ("Key", "Let", "Defaults")])
    return any(fact in text for text in texts for fact in ("::Index", "::Number", CYCLE))


def _like(written: dict[str, Json], site: Site) -> Looped:
    name, loops = written["Like"], site.context.resources.loops
    if name not in loops or loops[name].is_sample:
        raise Fault(
            f"Like needs a resource with Count or ForEach; {shorten(name)} is none.", "Name one.", (name, loops)
        )
    if len(loops[name].levels) > 1 and "As" in written:
        raise Fault(f"As cannot rename the several variables of {shorten(name)}.", "Remove it.")
    return loops[name]


def _name_fault(name: Any, is_let: bool, variables: dict[str, Variable], site: Site) -> Fault | None:
    if not (isinstance(name, str) and _VARIABLE.fullmatch(name)) or name in ("AWS", "Fn"):
        return Fault(f"{shorten(str(name))} cannot name a variable.", "Use a letter, then letters, digits and _.")
    if name in variables or site.defines(name):
        owner = "another variable" if name in variables else "a parameter or resource"
        fix = "Rename it in Let, or the other with As." if is_let else "Name it with As: ForEach: {In: ..., As: Item}."
        return Fault(f"The variable {shorten(name)} has the name of {owner}.", fix)
    return None


def _compile_step(stage: _Stage) -> Step:
    options, outer, inner, like = stage
    extend = _compile_like(like, options, outer) if like else _compile_items(options, outer, inner)
    if options.written.keys().isdisjoint(("Let", "Where", "Key", "Defaults", "Distinct")):
        return extend
    evaluator, trail = outer.evaluator, outer.context.trail
    let_site = option_site(inner.moved(options.path_of("Let")))
    for name, node in options.written.get("Let", {}).items():
        refuse_as_data(node, let_site.at(name))
    lets = [
        (name, compile_option(node, let_site.at(name, role=_role_of(node)), lambda value: _settled(value, outer)))
        for name, node in options.written.get("Let", {}).items()
    ]
    # With `Chunk`, the items got their `Defaults` before they became lists.
    attach = None if like else compile_details(options, inner, key=True, defaults="Chunk" not in options.written)
    distinct = compile_distinct(options, outer, inner)
    where = None
    if "Where" in options.written:
        where_site = option_site(inner.moved(options.path_of("Where")))._replace(role=Role.CONDITION)
        where = compile_decision(options.written["Where"], where_site, lambda value: evaluator.holds(standalone(value)))
        refuse_as_test(options.written["Where"], where_site)

    lazy_values = len(lets) + len(options.written.get("Defaults", ()))

    def complete(scope: Scope) -> Scope:
        def cell(name: str, compute: Callable[[Scope], Json]) -> Lazy[Json]:
            return Lazy(name, lambda: compute(whole), trail)

        outer.budget.take_item()
        outer.budget.work(Cost.LAZY_VALUE * lazy_values)
        whole: Scope = (*scope, *(cell(name, compute) for name, compute in lets))
        if attach:
            attach(whole)
        return whole

    def step(scope: Scope, offers: list[Offer] | None) -> Iterator[Scope]:
        scopes = map(complete, extend(scope, offers))
        kept = filter(where, scopes) if where else scopes
        return distinct(kept, scope) if distinct else kept

    return step


def _role_of(node: Json) -> Role:
    return Role.CONDITION if isinstance(node, dict) and list(node) == ["Condition"] else Role.VALUE


def _settled(value: Json, site: Site) -> Json:
    evaluator = site.evaluator
    with suppress(Unknown):
        value = evaluator.value(value)
    settled = evaluator.settle(value)
    settled = Pieces(settled, value.delimiter) if isinstance(value, Pieces) else settled
    site.budget.spend_on(settled)
    return settled


def _compile_items(options: LevelOptions, outer: Site, inner: Site) -> Step:
    make, arrange = compile_batch(options, outer), compile_arrangement(options, outer, inner)

    def extend(scope: Scope, offers: list[Offer] | None) -> Iterator[Scope]:
        batch = make(scope)
        if arrange:
            arrange(batch, scope)
        if offers is not None:
            offers.append(Offer(tuple(scope[level.slot] for level in outer.levels), batch))
        return ((*scope, item) for item in batch.items if item.value is not SKIPPED)

    return extend


def _compile_like(like: Looped, options: LevelOptions, outer: Site) -> Step:
    def planned(_: Json) -> Json:
        plan = like.plan.get()
        outer.budget.visit(len(plan.copies))
        return plan

    plan_of = outer.moved(options.path_of("Like")).reading(lambda _: None, planned)

    def extend(scope: Scope, offers: list[Offer] | None) -> Iterator[Scope]:
        plan = plan_of(scope)
        if offers is not None:
            outer.budget.work(Cost.ITEM * len(plan.offers))
            items = tuple(scope[level.slot] for level in outer.levels)
            offers += [Offer(items + offer.outer, offer.batch) for offer in plan.offers]
        return (scope + copy.slots for copy in plan.copies)

    return extend
