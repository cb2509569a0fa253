"""Turns what `Count` or `In` is given into the items of a level."""

import re
from collections.abc import Callable
from typing import TypeVar

from ...core.diagnostics import AboutValue, Fault, Unknown, shorten, show
from ...core.evaluator import one_line
from ...core.json_text import refuse_cut_json
from ...core.limits import Cost
from ...core.parameters import value_type
from ...core.values import (
    CONTAINERS,
    OMITTED,
    Json,
    Pieces,
    function_name,
    is_blank,
    known_text,
    ref_name,
    with_text_keys,
    without_trailing_blanks,
)
from ..context import Site
from ..scope import SKIPPED, Batch, Item, Scope, constant
from ..syntax.loops import LevelOptions
from .options import compile_decision, compile_option, option_site
from .slips import refuse_as_source, refuse_as_value

T = TypeVar("T")
# An item and its key, if the source gives one. A blank piece of text is (None, SKIPPED): it has a position only.
Entry = tuple[str | None, Json]
_WHOLE = re.compile(r"\s*-?[0-9]+\s*")
_DIGITS = re.compile(r"[0-9]+")


def compile_source(node: Json, site: Site, finish: Callable[[list[Entry]], T]) -> Callable[[Scope], T]:
    """What is looped over. `finish` takes its items, only once if they are the same for every scope."""
    refuse_as_source(node, site)
    is_written_out = isinstance(node, CONTAINERS) and not function_name(node)
    site = option_site(site, site.path).with_mode(eager=not is_written_out)
    return compile_option(node, site, lambda value: finish(_source_entries(value, site)))


def _source_entries(node: Json, site: Site) -> list[Entry]:
    text = site.evaluator.value(node) if site.context.fragment.is_snippet else None
    if isinstance(text, str) and _WHOLE.fullmatch(text):
        raise AboutValue(
            "A snippet is not told a parameter's type, so one whole number could be a count or an item.",
            "For that many items, write ForEach: {Count: ...}. For one item, write ForEach: [...].",
        )
    return entries_of(node, site)


def entries_of(node: Json, site: Site) -> list[Entry]:
    """The items that `ForEach` makes of a rendered value."""
    value = site.evaluator.value(node)
    name = ref_name(node)
    is_number = name is not None and value_type(site.parameters.declarations.get(name)) == "Number"
    if is_number or (isinstance(value, int | float) and not isinstance(value, bool)):
        raise Fault(f"ForEach needs a list, not the number {show(value)}.", "For a number of copies, use Count.")
    if isinstance(value, str):
        site.context.budget.scan(value)
        value = Pieces(known_text(value).split(","))
    if isinstance(value, CONTAINERS):
        site.context.budget.work(Cost.ITEM * len(value))
    if isinstance(value, Pieces):
        refuse_cut_json(value)
        pieces = [piece.strip() for piece in without_trailing_blanks(value)]
        if value.delimiter == ",":
            pieces = [one_line(piece) for piece in pieces]
        return [(piece, piece) if piece else (None, SKIPPED) for piece in pieces]
    if isinstance(value, list):
        return [(None, item) for item in value]
    if isinstance(value, dict):
        return sorted_entries(value)
    shown = "AWS::NoValue" if value is OMITTED else show(value)
    raise Fault(f"ForEach needs a list, a mapping or text, not {shown}.", "For no items, give it [].")


def key_order(key: str) -> tuple[str, str]:
    """Runs of digits sort by their value, and all else by code point."""
    return _DIGITS.sub(_sortable, key), key


def _sortable(digits: re.Match[str]) -> str:
    """Text that sorts where a digit would, then by the number's length, then by its digits."""
    number = digits[0].lstrip("0")
    return f"0{len(number):09}{number}"


def sorted_entries(mapping: dict[str, Json]) -> list[Entry]:
    """CloudFormation promises no order of keys, so they are sorted."""
    if "Fn::Transform" in mapping:
        raise Unknown("This mapping is completed by an Fn::Transform that has not run.", "Write its entries out.")
    mapping = with_text_keys(mapping)
    return [(one_line(key), mapping[key]) for key in sorted(mapping, key=key_order)]


def compile_batch(options: LevelOptions, site: Site) -> Callable[[Scope], Batch]:
    """Makes all the items of a `Count` or `In` level. `site` has the outer variables only."""
    source_site = site.moved(options.path_of(options.kind))
    node, parameters = options.written[options.kind], site.parameters
    fill = _compile_listed(node, source_site) if options.kind == "In" else _compile_counted(options, source_site)

    def make(scope: Scope) -> Batch:
        mark = len(parameters.reads)
        batch = Batch()
        try:
            fill(batch, scope)
        except Fault as fault:
            fault.parameters = fault.parameters or parameters.read_since(mark)
            raise source_site.report(fault, scope) from None
        batch.parameters = parameters.read_since(mark)
        return batch

    return make


def _compile_listed(node: Json, site: Site) -> Callable[[Batch, Scope], None]:
    source = compile_source(node, site, _without_lone_blank)

    def fill(batch: Batch, scope: Scope) -> None:
        entries = source(scope)
        site.context.budget.visit(len(entries))
        batch.items = [Item(value, key, index, batch) for index, (key, value) in enumerate(entries)]

    return fill


def _compile_counted(options: LevelOptions, site: Site) -> Callable[[Batch, Scope], None]:
    refuse_as_value(options.written["Count"], site)
    count = compile_decision(options.written["Count"], option_site(site, site.path), lambda value: _count(value, site))
    first, whole = constant(1), site.evaluator.whole
    if "Start" in options.written:
        start_site = option_site(site, options.path_of("Start"))
        first = compile_option(options.written["Start"], start_site, lambda value: whole(value, "Start"))

    def fill(batch: Batch, scope: Scope) -> None:
        total = count(scope)
        start = first(scope)
        site.context.budget.visit(total)
        batch.start = start
        batch.items = []
        for number in range(start, start + total):
            key = f"{number}"
            batch.items.append(Item(number, key, number - start, batch, key if 0 <= number <= 9999 else ""))

    return fill


def _without_lone_blank(entries: list[Entry]) -> list[Entry]:
    """`[""]` is how many people write an empty list, but it would make one copy under the loop's bare name."""
    if len(entries) == 1 and entries[0][0] is None and is_blank(entries[0][1]):
        raise AboutValue("The only item of this list is blank.", "For no items, give it [].")
    return entries


def _count(node: Json, site: Site) -> int:
    value = site.evaluator.value(node)
    if isinstance(value, CONTAINERS) or (isinstance(value, str) and "," in value):
        raise Fault(
            f"Count needs a number, and {shorten(ref_name(node) or 'this')} is {show(value)}.",
            "Use ForEach, which names each copy after its item.",
        )
    count = site.evaluator.whole(None if value is OMITTED else value, "Count")
    if count < 0:
        raise Fault(f"Count must be 0 or more, not {show(value)}.", "For no copies, give it 0.")
    return count
