"""A named loop's copies, and the ways that references look them up."""

from functools import cached_property

from .items import SKIPPED
from .loops import Offer
from .scope import Copy

# A key for each level of a loop; None selects all of that level.
Keys = tuple[str | None, ...]


class Plan:
    def __init__(self, copies: list[Copy], offers: list[Offer]) -> None:
        self.copies, self.offers = copies, offers
        self._groups: dict[tuple[bool, ...], dict[Keys, list[Copy]]] = {}
        self._keys: dict[int, set[str]] = {}
        self._offered: dict[int, set[str] | None] = {}

    @cached_property
    def by_name(self) -> dict[str, Copy]:
        return {copy.name: copy for copy in self.copies}

    @cached_property
    def by_keys(self) -> dict[Keys, Copy]:
        return {copy.keys: copy for copy in self.copies}

    @cached_property
    def labels(self) -> list[str]:
        return [copy.keys[0] if len(copy.keys) == 1 else f"({')('.join(copy.keys)})" for copy in self.copies]

    def keys_at(self, level: int) -> set[str]:
        if level not in self._keys:
            self._keys[level] = {copy.keys[level] for copy in self.copies}
        return self._keys[level]

    def matching(self, keys: Keys) -> list[Copy] | None:
        """The copies with these keys, where None is any key. None if a key is of no item, dropped ones included."""
        fixed = tuple(key is not None for key in keys)
        if fixed not in self._groups:
            groups = self._groups[fixed] = {}
            for copy in self.copies:
                pattern = tuple([key if is_fixed else None for key, is_fixed in zip(copy.keys, fixed, strict=True)])
                groups.setdefault(pattern, []).append(copy)
        if keys in self._groups[fixed]:
            return self._groups[fixed][keys]
        return [] if all(key is None or self._was_offered(key, level) for level, key in enumerate(keys)) else None

    def _was_offered(self, key: str, level: int) -> bool:
        """A level that never ran cannot tell a key from a typo."""
        if level not in self._offered:
            batches = [batch for outer, batch in self.offers if len(outer) == level]
            keys = {item.final_key() for batch in batches for item in batch.items if item.value is not SKIPPED}
            self._offered[level] = keys if batches else None
        offered = self._offered[level]
        return offered is None or key in offered
