"""Gives a loop's variables their slots, and runs through its levels. Named and deeper loops share this."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from .diagnostics import Fault, Unknown, shorten
from .evaluation import as_key
from .items import SKIPPED, compile_batch, compile_option, option_site, refuse_bare_name
from .lazy import Lazy
from .options import LevelOptions
from .scope import Batch, Item, Scope
from .site import Level, Role, Site, Source, Variable
from .values import Json, Pieces, function_name, ref_name, standalone, with_text_keys, without_trailing_blanks
from .variables import DEFAULT_VARIABLE

if TYPE_CHECKING:
    from .planning import NamedLoop

_CELL_COST = 50  # Making a `Lazy` takes about as long as rendering this many bytes.
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


class Offer(NamedTuple):
    """The items that a level had, before `Where`, under the items of the levels outside it."""

    outer: tuple[Item, ...]
    batch: Batch


# Extends a scope by each item of one level. It adds to the list what the level offered, if it is given one.
Step = Callable[[Scope, list[Offer] | None], Iterator[Scope]]


class _Stage(NamedTuple):
    options: LevelOptions
    outer: Site
    inner: Site
    like: "NamedLoop | None"


class Loop:
    """`site` is the place of the body, with the loop's variables in scope."""

    def __init__(self, levels: list[LevelOptions], site: Site) -> None:
        self._outer = site
        self._stages: list[_Stage] = []
        for options in levels:
            self._stages.append(_declare(options, site))
            site = self._stages[-1].inner
        self.site = site
        self.models = [stage.like for stage in self._stages if stage.like]
        self.levels = site.levels[len(self._outer.levels) :]
        self.variables = {name: found for name, found in site.variables.items() if found.slot >= self._outer.slots}
        self.lets = [variable.slot for variable in self.variables.values() if variable.is_let]

    @cached_property
    def steps(self) -> list[Step]:
        """Compiled apart from the variables, since options may refer to loops that refer back to this one."""
        return [_compile_step(stage) for stage in self._stages]

    @cached_property
    def _fewest_visits(self) -> int:
        """Levels that are counts from parameters or literals show a huge product before any item is made."""
        visits, product = 0, 1
        for options, outer, _, _ in self._stages:
            count = options.written.get("Count")
            if not (isinstance(count, int | str) or ref_name(count) in outer.run.parameters):
                break
            try:
                product *= max(0, outer.run.evaluator.whole(count, "Count"))
            except Fault:
                break  # The level reports it in its place.
            visits += product
            if "Where" in options.written:
                break
        return visits

    def scopes(self, scope: Scope, offers: list[Offer] | None = None) -> Iterator[Scope]:
        def descend(scopes: Iterator[Scope], step: Step) -> Iterator[Scope]:
            return (inner for outer in scopes for inner in step(outer, offers))

        if len(self._stages) > 1 and self._fewest_visits > self.site.run.budget.limits.items:
            self.site.run.budget.visit(self._fewest_visits)
        scopes = self.steps[0](scope, offers)
        for step in self.steps[1:]:
            scopes = descend(scopes, step)
        return scopes


def compute_lets(slots: list[int], scope: Scope) -> None:
    """A `Let` is computed on demand; this finds the faults in those that the body does not use."""
    for slot in slots:
        scope[slot].get()


def _declare(options: LevelOptions, outer: Site) -> _Stage:
    written, first = options.written, outer.slots
    name_site, like = options.site("As" if "As" in written else options.kind, outer), None
    if options.kind == "Like":
        like = options.site("Like", outer).reading(lambda _: written, lambda _: _like(written, outer))(())
        shift, model = first - 1, like.shape.get()
        renamed = {model.levels[0].variable: written["As"]} if "As" in written else {}
        levels = [Level(renamed.get(name, name), slot + shift, source) for name, slot, source in model.levels]
        names = [(renamed.get(name, name), found, name_site) for name, found in model.variables.items()]
    else:
        levels = [Level(written.get("As", DEFAULT_VARIABLE), first, _source(options))]
        names = [(levels[0].variable, Variable(0, False, "Defaults" in written), name_site)]
    names += [(name, Variable(0, True, False), options.site("Let", outer).at(name)) for name in written.get("Let", ())]
    variables = dict(outer.variables)
    for slot, (name, variable, site) in enumerate(names, first):
        if fault := _name_fault(name, variable.is_let, variables, outer):
            raise site.report(fault)
        variables[name] = variable._replace(slot=slot)
    inner = outer._replace(variables=variables, levels=(*outer.levels, *levels), slots=first + len(names), in_loop=True)
    return _Stage(options, outer, inner, like)


def _source(options: LevelOptions) -> Source:
    node = options.written[options.kind]
    written = {options.kind: node, "Start": options.written.get("Start", 1), "Key": options.written.get("Key")}
    literal = options.kind == "In" and not function_name(node) and not (isinstance(node, str) and "${" in node)
    return Source(written, counts=options.kind == "Count", literal=literal)


def _like(written: dict[str, Json], site: Site) -> "NamedLoop":
    name, loops = written["Like"], site.run.resources.loops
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
    if name in variables or site.run.defines(name):
        owner = "another variable" if name in variables else "a parameter or resource"
        fix = "Rename it in Let, or the other with As." if is_let else "Name it with As: ForEach: {In: ..., As: Item}."
        return Fault(f"The variable {shorten(name)} has the name of {owner}.", fix)
    return None


def _compile_step(stage: _Stage) -> Step:
    options, outer, inner, like = stage
    extend = _compile_like(like, options, outer) if like else _compile_items(options, outer)
    if options.written.keys().isdisjoint(("Let", "Where", "Key", "Defaults")):
        return extend
    evaluator, trail = outer.run.evaluator, outer.run.trail
    let_site = option_site(options.site("Let", inner))
    lets = [
        (name, compile_option(node, let_site.at(name, role=_role_of(node)), lambda value: _settled(value, outer)))
        for name, node in options.written.get("Let", {}).items()
    ]
    attach = _compile_details(options, inner, outer.slots)
    where = None
    if "Where" in options.written:
        where_site = option_site(options.site("Where", inner))._replace(role=Role.CONDITION)
        where = compile_option(options.written["Where"], where_site, lambda value: evaluator.holds(standalone(value)))

    def complete(scope: Scope) -> Scope:
        def cell(name: str, compute: Callable[[Scope], Json]) -> Lazy[Json]:
            return Lazy(name, lambda: compute(whole), trail)

        outer.run.budget.spend(_CELL_COST * len(lets))
        whole: Scope = (*scope, *(cell(name, compute) for name, compute in lets))
        if attach:
            attach(whole)
        return whole

    def step(scope: Scope, offers: list[Offer] | None) -> Iterator[Scope]:
        scopes = map(complete, extend(scope, offers)) if lets or attach else extend(scope, offers)
        return filter(where, scopes) if where else scopes

    return step


def _role_of(node: Json) -> Role:
    return Role.CONDITION if isinstance(node, dict) and list(node) == ["Condition"] else Role.VALUE


def _settled(value: Json, site: Site) -> Json:
    evaluator = site.run.evaluator
    with suppress(Unknown):
        value = evaluator.value(value)
    settled = Pieces(without_trailing_blanks(value)) if isinstance(value, Pieces) else evaluator.settle(value)
    site.run.budget.spend_on(settled)
    return settled


def _compile_items(options: LevelOptions, outer: Site) -> Step:
    make = compile_batch(options, outer)

    def extend(scope: Scope, offers: list[Offer] | None) -> Iterator[Scope]:
        batch = make(scope)
        if offers is not None:
            offers.append(Offer(tuple(scope[level.slot] for level in outer.levels), batch))
        return (scope + (item,) for item in batch.items if item.value is not SKIPPED)

    return extend


def _compile_like(like: "NamedLoop", options: LevelOptions, outer: Site) -> Step:
    def planned(_: Json) -> Json:
        plan = like.plan.get()
        outer.run.budget.visit(len(plan.copies))
        return plan

    plan_of = options.site("Like", outer).reading(lambda _: None, planned)

    def extend(scope: Scope, offers: list[Offer] | None) -> Iterator[Scope]:
        plan = plan_of(scope)
        if offers is not None:
            outer.run.budget.spend(20 * len(plan.offers))
            items = tuple(scope[level.slot] for level in outer.levels)
            offers += [Offer(items + offer.outer, offer.batch) for offer in plan.offers]
        return (scope + copy.slots for copy in plan.copies)

    return extend


def _compile_details(options: LevelOptions, inner: Site, slot: int) -> Callable[[Scope], None] | None:
    """Attaches `Key` and `Defaults` to the item in `slot`."""
    written, run = options.written, inner.run
    if "Key" not in written and "Defaults" not in written:
        return None
    inner, variable = inner._replace(raw_slot=slot), inner.levels[-1].variable
    key = None
    if "Key" in written:
        key_site = option_site(options.site("Key", inner))
        refuse_bare_name(written["Key"], key_site)
        key = compile_option(written["Key"], key_site, lambda value: as_key(run.evaluator.value(value)))
    defaults_site = options.site("Defaults", inner)._replace(eager=False, counted=True)
    defaults = {
        field: compile_option(node, defaults_site.at(field), standalone)
        for field, node in with_text_keys(written.get("Defaults", {})).items()
    }

    def attach(scope: Scope) -> None:
        def cell(label: str, compute: Callable[[Scope], Json]) -> Lazy[Json]:
            return Lazy(label, lambda: compute(scope), run.trail)

        run.budget.spend(_CELL_COST * len(defaults))
        item = scope[slot]
        item.given_key = cell(f"{variable}::Key", key) if key else None
        item.defaults = {field: cell(f"{variable}.{field}", compute) for field, compute in defaults.items()} or None

    return attach
