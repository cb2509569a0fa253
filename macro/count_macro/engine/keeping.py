"""The `Keep` option: exact names for some copies. A key that is slightly off would delete the kept resource."""

import re
from collections.abc import Callable, Iterator

from .diagnostics import Fault, shorten, show, show_all
from .items import SKIPPED, compile_option, option_site
from .loops import Offer
from .scope import Batch, Scope
from .site import Level, Site
from .values import Json, is_record, with_text_keys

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
            self._name = compile_option(node, option_site(site), site.run.evaluator.text)

    def name_of(self, scope: Scope) -> str | None:
        if self._name:
            return self._name(scope) if all(scope[level.slot].index == 0 for level in self._levels) else None
        kept = self._under.get(scope[self._levels[0].slot].final_key())
        return kept.name_of(scope) if kept else None

    def check(self, offers: list[Offer]) -> None:
        failure = None
        for outer, batch in offers:
            keep: Keep | None = self
            for item in outer:
                keep = keep._under.get(item.final_key()) if keep else None
            for kept, fault in keep._faults(batch) if keep and keep._under else ():
                failure = kept._site.report(fault)
        if failure:
            raise failure

    def _faults(self, batch: Batch) -> Iterator[tuple["Keep", Fault]]:
        source = self._levels[0].source
        start = batch.start if source.written["Key"] is None else None
        keys = {item.final_key(): None for item in batch.items if item.value is not SKIPPED}
        # A key is easily confused with the item that `Key` computed it from, and with the name of its copy.
        alike = {_loosely(str(self._site.path[1]) + key): key for key in keys}
        alike |= {_loosely(item.text): item.final_key() for item in batch.items if item.text}
        alike |= {_loosely(key): key for key in keys}
        for key, kept in self._under.items():
            cause = f"The Keep key {shorten(key)} matches no item"
            if key in keys:
                continue
            if _loosely(key) in alike:
                yield (
                    kept,
                    Fault(f"{cause}, but is nearly {show(alike[_loosely(key)])}.", "Spell it as the item's key is."),
                )
            elif kept._written in keys:
                yield kept, Fault(f"{cause}, and its name does.", "Swap them: the key comes first.")
            elif source.literal:
                yield kept, Fault(f"{cause}.", f"The keys are: {show_all(keys)}.", (key, keys))
            elif start is not None and (not _NUMBER.fullmatch(key) or int(key) < start):
                yield kept, Fault(f"{cause}.", f"Under Count, the keys are the numbers from {show(start)}.")


def written_names(node: Json) -> Iterator[str]:
    """The names that the option spells out, whether or not their copies exist."""
    if isinstance(node, str):
        yield node
    elif is_record(node):
        for kept in node.values():
            yield from written_names(kept)


def _loosely(key: str) -> str:
    return "".join(filter(str.isalnum, key)).casefold()
