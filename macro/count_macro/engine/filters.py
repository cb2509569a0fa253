"""The filters that may end an expression."""

import re
from collections.abc import Callable

from .diagnostics import Fault, shorten
from .naming import pascal

_PUNCTUATION = re.compile(r"[\W_]+")
_NOT_ALNUM = re.compile(r"[^A-Za-z0-9]+")


def _words(text: str) -> list[str]:
    parted = (
        f" {letter}" if letter.isupper() and (before.islower() or before.isdigit()) else letter
        for before, letter in zip(f" {text}", text, strict=False)
    )
    return [word.lower() for word in _PUNCTUATION.split("".join(parted)) if word]


FILTERS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "pascal": pascal,
    "snake": lambda text: "_".join(_words(text)),
    "kebab": lambda text: "-".join(_words(text)),
    "alnum": lambda text: _NOT_ALNUM.sub("", text),
}
FILTERS_WITH_WIDTH: dict[str, Callable[[str, int], str]] = {"pad": str.zfill}
FILTER_NAMES = (*FILTERS, *FILTERS_WITH_WIDTH)


def filter_named(name: str, width: int | None) -> Callable[[str], str]:
    if name not in FILTER_NAMES:
        raise Fault(f"There is no filter {shorten(name)}.", f"Use {', '.join(FILTER_NAMES)}.", (name, FILTER_NAMES))
    if name in FILTERS:
        if width is not None:
            raise Fault(f"The filter {name} takes no number.", f"Write | {name}.")
        return FILTERS[name]
    if width is None:
        raise Fault(f"The filter {name} needs a width.", f"Write | {name} 3.")
    return lambda text: FILTERS_WITH_WIDTH[name](text, width)
