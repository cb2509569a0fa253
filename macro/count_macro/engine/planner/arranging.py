"""The options that act on a level's items as a whole: `OrderBy`, `Chunk` and `Distinct`."""

from collections.abc import Callable, Collection, Iterator
from decimal import Decimal

from ...core.diagnostics import Fault, show
from ...core.limits import Cost
from ...core.values import NO_VALUE, NUMBER, Json, is_blank, ref_name
from ..context import Role, Site
from ..scope import SKIPPED, Batch, Item, Scope
from ..syntax.loops import LevelOptions, uses_variable
from .details import before_positions, compile_details
from .items import key_order
from .options import compile_decision, option_site
from .slips import refuse_as_value


def compile_arrangement(options: LevelOptions, outer: Site, inner: Site) -> Callable[[Batch, Scope], None] | None:
    """Sorts and chunks a batch in place. `inner` has the level's variables, and `outer` does not."""
    written = options.written
    if "OrderBy" not in written and "Chunk" not in written:
        return None
    site = before_positions(outer, inner)
    # `Key` and `Defaults` may use what is not there yet, which matters only if they are asked for.
    attach = compile_details(options, site.with_mode(deferred=True), key="Chunk" not in written, defaults=True)
    ordered = _compile_order(options, site) if "OrderBy" in written else None
    size = None
    if "Chunk" in written:
        size_site = option_site(outer, options.path_of("Chunk"))
        refuse_as_value(written["Chunk"], size_site)
        size = compile_decision(written["Chunk"], size_site, lambda value: _chunk_size(value, outer))

    def arrange(batch: Batch, scope: Scope) -> None:
        items = batch.items = [item for item in batch.items if item.value is not SKIPPED]
        if attach:
            for item in items:
                site.context.budget.work(Cost.LAZY_VALUE * len(written.get("Defaults", ())))
                attach((*scope, item))
        if ordered:
            items = ordered(items, scope)
        if size:
            outer.moved(options.path_of("Chunk")).placing(lambda: check_position(batch, outer))
            values = [item.with_defaults() for item in items if not _is_nothing(item.value)]
            most = size(scope)
            chunks = (values[start : start + most] for start in range(0, len(values), most))
            batch.items = [Item(chunk, str(index + 1), index, batch) for index, chunk in enumerate(chunks)]
        else:
            batch.items = [Item(item.value, item.key, index, batch) for index, item in enumerate(items)]

    return arrange


def compile_distinct(
    options: LevelOptions, outer: Site, inner: Site
) -> Callable[[Iterator[Scope], Scope], Iterator[Scope]] | None:
    """Keeps the first of the scopes whose item, which comes after the outer scope's slots, has a key."""
    if "Distinct" not in options.written:
        return None
    if "Key" in options.written:
        own = inner.variables.keys() - outer.variables
        _refuse_constant("Key", "Distinct would keep only the first", options, own, inner)
    site = option_site(outer, options.path_of("Distinct"), Role.CONDITION)
    is_wanted = compile_decision(options.written["Distinct"], site, site.evaluator.holds)
    key_of = site.reading(lambda scope: scope[outer.bindings.slots], Item.final_key)

    def first_of_each_key(scopes: Iterator[Scope]) -> Iterator[Scope]:
        seen: set[str] = set()
        for scope in scopes:
            if (key := key_of(scope)) not in seen:
                seen.add(key)
                yield scope

    return lambda scopes, scope: first_of_each_key(scopes) if is_wanted(scope) else scopes


def _refuse_constant(option: str, effect: str, options: LevelOptions, variables: Collection[str], site: Site) -> None:
    if not uses_variable(options.written[option], variables):
        variable = site.levels[-1].variable
        fault = Fault(
            f"{option} is the same for every item, so {effect}.",
            f"Compute it from the item, as in !Ref {variable} or !Ref {variable}.Name.",
        )
        raise site.moved(options.path_of(option)).report(fault)


def _compile_order(options: LevelOptions, site: Site) -> Callable[[list[Item], Scope], list[Item]]:
    site = option_site(site, options.path_of("OrderBy"))
    refuse_as_value(options.written["OrderBy"], site)
    rank = compile_decision(options.written["OrderBy"], site, lambda value: _rank(value, site))
    own = {site.levels[-1].variable, *site.bindings.pending}
    _refuse_constant("OrderBy", "it would sort nothing", options, own, site)

    def ordered(items: list[Item], scope: Scope) -> list[Item]:
        ranks = []
        for item in items:
            site.context.budget.take_item()
            ranks.append(rank((*scope, item)))
        as_keys = sorted(range(len(ranks)), key=lambda index: key_order(ranks[index]))
        order = _by_value(as_keys, ranks)
        if order != as_keys and not all(rank.lstrip("-").isdigit() for rank in ranks if NUMBER.fullmatch(rank)):
            items[0].batch.has_two_orders = True
        return [items[index] for index in order]

    return ordered


def check_position(batch: Batch, site: Site) -> None:
    """For a use of an item's position. A logical ID must not hang on whether 1.10 is a number or a version."""
    if batch.has_two_orders and site.context.is_planning:
        raise Fault(
            "The order may name the copies, and OrderBy has fractions that sort differently as versions.",
            'Sort by whole numbers, or as versions with a letter in front: OrderBy: "v${Each}".',
        )


def _by_value(as_keys: list[int], ranks: list[str]) -> list[int]:
    """The same indexes, with those whose rank is a number put in the order of its value."""
    order = list(as_keys)
    places = [place for place, index in enumerate(order) if NUMBER.fullmatch(ranks[index])]
    by_value = sorted((order[place] for place in places), key=lambda index: Decimal(ranks[index]))
    for place, index in zip(places, by_value, strict=True):
        order[place] = index
    return order


def _rank(node: Json, site: Site) -> str:
    text = site.evaluator.text(node)
    site.context.budget.work(Cost.ITEM * len(text) // 2)
    return text


def _chunk_size(value: Json, site: Site) -> int:
    size = site.evaluator.whole(value, "Chunk")
    if size < 1:
        raise Fault(f"Chunk must be 1 or more, not {show(size)}.", "Give the most items that one list may have.")
    return size


def _is_nothing(value: Json) -> bool:
    return is_blank(value) or ref_name(value) == NO_VALUE
