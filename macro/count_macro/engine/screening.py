"""Tells from an entry's JSON text that it has nothing for the macro, far faster than a walk over it could.

It may pass an entry on that turns out to need no change, but must never hold back one that does.
"""

import re
from collections.abc import Callable, Iterable

from .planning import NamedLoop
from .sections import is_sam

_SELECTOR = re.compile(r'(?:\)|\](?<![]}"]\]))[".]')


class Screen:
    def __init__(self, loops: Iterable[NamedLoop]) -> None:
        self._names = [(loop.name, _use_of(loop)) for loop in loops]

    def may_change(self, text: str) -> bool:
        if "Each" in text:  # ForEach too.
            return True
        if self._names and _SELECTOR.search(text):
            return True
        return any(name in text and use(text) for name, use in self._names)


def _use_of(loop: NamedLoop) -> Callable[[str], object]:
    """A reference starts a string or a placeholder. Only SAM's names go on with a letter."""
    name = re.escape(loop.name)
    return re.compile(f'{name}(?<=["{{]{name}){"" if is_sam(loop.entry) else "(?![A-Za-z])"}').search
