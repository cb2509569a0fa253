"""Gives a loop's variables their slots, and runs through its levels. Named and inner loops share this."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple

from ...core.diagnostics import Fault, Path, Unknown, shorten, show
from ...core.lazy import Lazy
from ...core.limits import Cost
from ...core.templates import walk
from ...core.values import Json, Pieces, function_name, ref_name, standalone
from ..context import Place, Role, Site
from ..named_loops import Followed, Level, Shape, Source, Variable
from ..scope import SKIPPED, Offer, Render, Scope
from ..syntax.expressions import heads
from ..syntax.loops import CYCLE, DEFAULT_VARIABLE, LevelOptions, expressions_in, uses_variable
from ..syntax.selectors import parse_reference
from .arranging import compile_arrangement, compile_distinct
from .details import compile_details
from .fields import compile_fields
from .items import compile_batch
from .options import compile_decision, compile_option, option_site
from .slips import refuse_as_data, refuse_as_test

_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


# Extends a scope by each item of one level. It adds to the list what the level offered, if it is given one.
Step = Callable[[Scope, list[Offer] | None], Iterator[Scope]]


class _Stage(NamedTuple):
    """One written level: its options, the places without and with its variables, and the loop that it is `Like`."""

    options: LevelOptions
    outer: Site
    inner: Site
    like: Followed | None


class Loop(Shape):
    """The levels of a named or inner loop, ready to run.

    `node` is all that may use the variables. `site` becomes the place of the body, with the variables in scope.
    """

    def __init__(self, node: Json, levels: list[LevelOptions], site: Site) -> None:
        self.site = site
        self._steps: list[Step] = []
        self._stages: list[_Stage] = []
        for options in levels:
            self._stages.append(_declare(options, self.site, node))
            self.site = self._stages[-1].inner
        variables = {name: found for name, found in self.site.variables.items() if found.slot >= site.bindings.slots}
        models = [stage.like for stage in self._stages if stage.like]
        super().__init__(self.site.levels[len(site.levels) :], variables, models)

    def compile(self) -> list[Step]:
        """Compiles the options. That is apart from the variables, as options may refer to loops that refer back."""
        if not self._steps:
            self._steps = [_compile_step(stage) for stage in self._stages]
        return self._steps

    def with_lets(self, render: Render) -> Render:
        """A `Let` is computed on demand. This computes them all first, to find faults in those that nothing uses."""
        slots = [variable.slot for variable in self.variables.values() if variable.is_let]

        def render_after_lets(scope: Scope) -> Json:
            for slot in slots:
                scope[slot].get()
            return render(scope)

        return render_after_lets if slots else render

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

        if len(self._stages) > 1 and self._fewest_visits > self.site.context.budget.limits.items:
            self.site.context.budget.visit(self._fewest_visits)
        first, *others = self.compile()
        scopes = first(scope, offers)
        for step in others:
            scopes = descend(scopes, step)
        return scopes

    def keyed_scopes(self, site: Site, offers: list[Offer]) -> Iterator[tuple[tuple[str, ...], Scope]]:
        """For a named loop, the keys and the scope of each copy. A fault in the keys is reported at `site`."""
        slots = [level.slot for level in self.levels]
        seen: set[tuple[str, ...]] = set()
        for scope in self.scopes((None,), offers):
            try:
                keys: tuple[str, ...] = ()
                for slot in slots:
                    keys += (scope[slot].final_key(),)
                if keys in seen:
                    raise Fault(f"Two items have the key {', '.join(map(show, keys[:5]))}.", "Remove one, or set Key.")
            except Fault as fault:
                raise site.report(fault, scope) from None
            seen.add(keys)
            yield keys, scope


def _declare(options: LevelOptions, outer: Site, node: Json) -> _Stage:
    """Gives a level's variables the next slots."""
    written, first, trail = options.written, outer.bindings.slots, outer.context.trail
    like = _model(options, outer) if options.kind == "Like" else None
    if like:
        renamed = {like.levels[0].variable: written["As"]} if "As" in written else {}
        own = [(renamed.get(name, name), variable) for name, variable in like.variables.items()]
        is_idle = Lazy("", partial(_is_unused, dict(own), node), trail).get
        levels = [
            Level(renamed.get(level.variable, level.variable), level.slot + first - 1, level.source, is_idle, True)
            for level in like.levels
        ]
    else:
        name = written.get("As", DEFAULT_VARIABLE)
        own = [(name, Variable(first, has_defaults="Defaults" in written))]
        is_idle = Lazy("", partial(_is_unused, {name}, node), trail).get
        levels = [Level(name, first, _source(options), is_idle)]
    variables = dict(outer.variables)
    own_path = options.path_of("As" if "As" in written else options.kind)
    declared = [(name, variable, own_path) for name, variable in own]
    declared += [(name, Variable(0, is_let=True), (*options.path_of("Let"), name)) for name in written.get("Let", ())]
    for slot, (name, variable, path) in enumerate(declared, first):
        if fault := name_fault(name, variable.is_let, variables, outer):
            raise outer.moved(path).report(fault)
        variables[name] = variable._replace(slot=slot)
    inner = outer.with_bindings(variables=variables, levels=(*outer.levels, *levels), slots=first + len(declared))
    pending = frozenset(written.get("Let", ()))
    return _Stage(options, outer.with_bindings(pending=pending), inner.with_mode(in_loop=True), like)


def _is_unused(variables: Collection[str], node: Json) -> bool:
    """A selector also stands bare, as in `DependsOn`."""
    references = (parse_reference(text) for _, text in walk(node) if isinstance(text, str))
    selected = (name for reference in references for selector in reference.selectors for name in heads(selector.text))
    return not uses_variable(node, variables) and not any(name in variables for name in selected)


def _source(options: LevelOptions) -> Source:
    written, node = options.written, options.written[options.kind]
    deciding = {options.kind: node, "Start": written.get("Start", 1), "Key": written.get("Key")}
    if "Chunk" in written or ("OrderBy" in written and "Key" in written and _uses_position(written)):
        deciding |= {"Chunk": written.get("Chunk"), "OrderBy": written.get("OrderBy")}
    literal = options.kind == "In" and not any(map(_is_computed, (node, written.get("Chunk"))))
    return Source(written, deciding, counts=options.kind == "Count", literal=literal)


def _is_computed(node: Json) -> bool:
    return bool(function_name(node)) or (isinstance(node, str) and "${" in node)


def _uses_position(written: dict[str, Json]) -> bool:
    """Whether the key may depend on the order, so that the same key means another item in another order."""
    texts = expressions_in([written.get(option) for option in ("Key", "Let", "Defaults")])
    return any(fact in text for text in texts for fact in ("::Index", "::Number", CYCLE))


def _model(options: LevelOptions, outer: Site) -> Followed:
    """The loop that `Like` names."""
    name = options.written["Like"]
    site = outer.moved(options.path_of("Like"))
    resources, shared = outer.context.resources.loops, outer.context.loops
    model = resources[name] if name in resources and not resources[name].is_sample else shared.get(name)
    if model is None:
        cause = f"Like needs a resource with Count or ForEach, or an entry of Loops; {shorten(name)} is neither."
        raise site.report(Fault(cause, "Name one.", (name, [*resources, *shared])))
    if len(site.placing(model.shape.get).levels) > 1 and "As" in options.written:
        raise site.report(Fault(f"As cannot rename the several variables of {shorten(name)}.", "Remove it."))
    return model


def name_fault(name: Any, is_let: bool, variables: dict[str, Variable], site: Site) -> Fault | None:
    if not (isinstance(name, str) and _VARIABLE.fullmatch(name)) or name in ("AWS", "Fn"):
        return Fault(f"{shorten(str(name))} cannot name a variable.", "Use a letter, then letters, digits and _.")
    if name in variables or site.defines(name):
        owner = "another variable" if name in variables or name in site.context.lets else "a parameter or resource"
        fix = "Rename it in Let, or the other with As." if is_let else "Name it with As: ForEach: {In: ..., As: Item}."
        return Fault(f"The variable {shorten(name)} has the name of {owner}.", fix)
    return None


def _compile_step(stage: _Stage) -> Step:
    options, outer, inner, like = stage
    extend = _compile_like(like, options, outer) if like else _compile_items(options, outer, inner)
    if options.written.keys().isdisjoint(("Let", "Where", "Key", "Defaults", "Distinct")):
        return extend
    written, budget, trail = options.written, outer.context.budget, outer.context.trail
    let_path = options.path_of("Let")
    lets = [(name, compile_let(node, inner, (*let_path, name))) for name, node in written.get("Let", {}).items()]
    # With `Chunk`, the items got their `Defaults` before they became lists.
    attach = None if like else compile_details(options, inner, key=True, defaults="Chunk" not in written)
    distinct = compile_distinct(options, outer, inner)
    where = _compile_where(options, inner) if "Where" in written else None
    lazy_values = len(lets) + len(written.get("Defaults", ()))

    def complete(scope: Scope) -> Scope:
        def cell(name: str, compute: Callable[[Scope], Json]) -> Lazy[Json]:
            return Lazy(name, lambda: compute(whole), trail)

        budget.take_item()
        budget.work(Cost.LAZY_VALUE * lazy_values)
        whole: Scope = (*scope, *(cell(name, compute) for name, compute in lets))
        if attach:
            attach(whole)
        return whole

    def step(scope: Scope, offers: list[Offer] | None) -> Iterator[Scope]:
        scopes = map(complete, extend(scope, offers))
        kept = filter(where, scopes) if where else scopes
        return distinct(kept, scope) if distinct else kept

    return step


def _compile_where(options: LevelOptions, inner: Site) -> Callable[[Scope], bool]:
    node = options.written["Where"]
    site = option_site(inner, options.path_of("Where"), Role.CONDITION)
    where = compile_decision(node, site, lambda value: site.evaluator.holds(standalone(value)))
    refuse_as_test(node, site)
    return where


def compile_let(node: Json, site: Site, path: Path, left: Collection[str] = ()) -> Render:
    """A value of `Let`: computed as far as it is known early, and otherwise left as an intrinsic.

    A plain `Ref` to a parameter in `left` stays too, until an expression or an option needs its value.
    """
    is_condition = isinstance(node, dict) and list(node) == ["Condition"]
    site = option_site(site, path, Role.CONDITION if is_condition else Role.VALUE)._replace(place=Place.WHOLE)
    refuse_as_data(node, site)
    compute, context = compile_option(node, site, lambda value: _settled(value, left, site)), site.context

    def traced(scope: Scope) -> Json:
        context.last_field = None
        value = compute(scope)
        if context.last_field:
            context.let_fields[context.trail.open[-1]] = context.last_field
        return value

    return traced if context.trace else compute


def _settled(value: Json, left: Collection[str], site: Site) -> Json:
    if ref_name(value) in left:
        return value
    evaluator = site.evaluator
    with suppress(Unknown):
        value = evaluator.value(value)
    settled = evaluator.settle(value, left)
    if isinstance(value, Pieces):
        settled = Pieces(settled, value.delimiter)
    site.context.budget.spend_on(settled)
    return settled


def _compile_items(options: LevelOptions, outer: Site, inner: Site) -> Step:
    make = compile_batch(options, outer)
    arrange = compile_arrangement(options, outer, inner)
    check = compile_fields(options, outer, inner) if "Fields" in options.written else None

    def extend(scope: Scope, offers: list[Offer] | None) -> Iterator[Scope]:
        batch = make(scope)
        if check:
            check(batch, scope)
        if arrange:
            arrange(batch, scope)
        if offers is not None:
            offers.append(Offer(tuple(scope[level.slot] for level in outer.levels), batch))
        return ((*scope, item) for item in batch.items if item.value is not SKIPPED)

    return extend


def _compile_like(like: Followed, options: LevelOptions, outer: Site) -> Step:
    def planned(_: Json) -> Json:
        plan = like.plan.get()
        outer.context.budget.visit(len(plan.copies))
        return plan

    plan_of = outer.moved(options.path_of("Like")).reading(lambda _: None, planned)

    def extend(scope: Scope, offers: list[Offer] | None) -> Iterator[Scope]:
        plan = plan_of(scope)
        if offers is not None:
            outer.context.budget.work(Cost.ITEM * len(plan.offers))
            items = tuple(scope[level.slot] for level in outer.levels)
            offers += [Offer(items + offer.outer, offer.batch) for offer in plan.offers]
        return (scope + copy.slots for copy in plan.copies)

    return extend
