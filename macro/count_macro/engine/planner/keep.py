"""The `Keep` option: exact names for some copies. A key that is slightly off would delete the kept resource."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from ...core.diagnostics import Fault, nearest, shorten, show, show_all
from ...core.limits import Cost
from ...core.templates import section, walk
from ...core.values import NO_VALUE, Json, is_record, ref_name, with_text_keys
from ..context import Site
from ..named_loops import Level, Source
from ..scope import SKIPPED, Batch, Item, Offer, Scope
from ..syntax.expressions import heads
from ..syntax.loops import DEFAULT_VARIABLE, expressions_in, shared_block
from .options import compile_option, option_site

_MOST_FAULTS = 10  # For one level. Finding a near key is slow.
_GIVE_KEYS = ("In", "Count", "Start", "Chunk", "Key")
_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,29}")


class Keep:
    """One level of the option: either a name, or what is kept under each key."""

    def __init__(self, node: Json, levels: tuple[Level, ...], site: Site) -> None:
        self._levels, self._site = levels, site
        self._written = node if isinstance(node, str) else None
        self._under: dict[str, Keep] = {}
        self._name: Callable[[Scope], str] | None = None
        if is_record(node) and levels:
            self._under = {key: Keep(kept, levels[1:], site.at(key)) for key, kept in with_text_keys(node).items()}
        elif is_record(node) or not all(level.source.counts for level in levels):
            example = "{key: " * len(levels) + "Name" + "}" * len(levels)
            raise site.report(Fault("Keep needs one key for each level, then the name.", f"Here, write {example}."))
        else:
            self._name = compile_option(node, option_site(site, site.path), site.evaluator.text)

    def name_of(self, scope: Scope) -> str | None:
        if self._name:
            return self._name(scope) if all(_is_first(scope[level.slot]) for level in self._levels) else None
        kept = self._under.get(scope[self._levels[0].slot].final_key())
        return kept.name_of(scope) if kept else None

    def check(self, offers: list[Offer]) -> None:
        """Reports the keys that match no item and look like slips."""
        failure = None
        shared = section(shared_block(self._site.context.fragment.template), "Let")
        is_fixed = [_is_fixed(self._levels[: depth + 1], shared) for depth in range(len(self._levels))]
        for outer, batch in offers:
            keep = self._under_items(outer)
            if keep is None or not keep._under:
                continue
            for kept, fault in islice(keep._faults(batch, is_fixed[len(outer)]), _MOST_FAULTS):
                failure = kept._site.report(fault)
        if failure:
            raise failure

    def _under_items(self, items: tuple[Item, ...]) -> "Keep | None":
        if not items:
            return self
        kept = self._under.get(items[0].final_key())
        return kept._under_items(items[1:]) if kept else None

    def _faults(self, batch: Batch, is_fixed: bool) -> Iterator[tuple["Keep", Fault]]:
        source = self._levels[0].source
        start = _first_number(source, batch)
        keys = {item.final_key(): None for item in batch.items if item.value is not SKIPPED}
        is_shared = ref_name(source.options.get("In")) in self._site.context.lets
        is_written_out = source.literal or (is_shared and is_fixed)
        # A key is easily confused with the item that `Key` computed it from, and with the name of its copy.
        alike = {_loosely(str(self._site.path[1]) + key): key for key in keys}
        alike |= {_loosely(str(item.value)): item.final_key() for item in batch.items if _is_scalar(item)}
        alike |= {_loosely(key): key for key in keys}
        unnamed = [key for key in keys if key not in self._under] if is_fixed and start is None else []

        def slip_in(key: str, name: str | None) -> Fault | None:
            cause = f"The Keep key {shorten(key)} matches no item"
            if _loosely(key) in alike:
                return Fault(f"{cause}, but is nearly {show(alike[_loosely(key)])}.", "Spell it as the item's key is.")
            if name in keys:
                return Fault(f"{cause}, and its name does.", "Swap them: the key comes first.")
            if is_written_out:
                return Fault(f"{cause}.", f"The keys are: {show_all(keys)}.", (key, keys))
            if start is not None and (not _NUMBER.fullmatch(key) or int(key) < start):
                option = "Count" if source.counts else "Chunk"
                return Fault(f"{cause}.", f"Under {option}, the keys are the numbers from {show(start)}.")
            self._site.context.budget.work(Cost.ITEM * min(len(key), 255) * min(len(unnamed), 1000))
            if near := nearest(key, unnamed):
                return Fault(f"{cause}, but is nearly {show(near)}.", "Spell it as the item's key is, or remove it.")
            return None

        for key, kept in self._under.items():
            fault = None if key in keys else slip_in(key, kept._written)
            if fault:
                yield kept, fault


def _first_number(source: Source, batch: Batch) -> int | None:
    """The first key, if the level's keys are numbers in a row."""
    if "Key" in source.options:
        return None
    return 1 if "Chunk" in source.options else batch.start


def written_names(node: Json) -> frozenset[str]:
    """The names that the option spells out, whether or not their copies exist."""
    return frozenset(kept for _, kept in walk(node, into=is_record) if isinstance(kept, str))


def _is_first(item: Item) -> bool:
    """By number and not by position, which `OrderBy` could hand to another item when the count changes."""
    return bool(item.value == item.batch.start)


def _is_scalar(item: Item) -> bool:
    return isinstance(item.value, str | int) and bool(_loosely(str(item.value)))


def _is_fixed(levels: tuple[Level, ...], shared: dict[str, Json]) -> bool:
    """Whether the last level's keys are the same for all parameter values: what gives them leads to no parameter."""
    meanings: dict[str, list[Json]] = {NO_VALUE: []}  # What each name is computed from.
    meanings |= {name: [node] for name, node in shared.items()}
    for level in levels:
        written = level.source.options
        meanings |= {name: [node] for name, node in written.get("Let", {}).items()}
        meanings[written.get("As", DEFAULT_VARIABLE)] = [written.get(option) for option in (*_GIVE_KEYS, "Defaults")]
    last = levels[-1].source.options
    pending = [last.get(option) for option in _GIVE_KEYS]
    if "Key" in last:  # Only through it can `Defaults` reach a key.
        pending.append(last.get("Defaults"))
    seen = {last.get("As", DEFAULT_VARIABLE)}
    while pending:
        for name in {name for text in expressions_in(pending.pop()) for name in heads(text)} - seen:
            if name not in meanings:
                return False
            seen.add(name)
            pending += meanings[name]
    return True


def _loosely(key: str) -> str:
    return "".join(filter(str.isalnum, key)).casefold()
