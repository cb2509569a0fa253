"""The filters that may end an expression."""

import re
from collections.abc import Callable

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
