"""What loops make: items, copies and plans, and the scope that a compiled body is rendered in.

A scope is a tuple. Slot 0 is the `Copy` being rendered, or None while copies are planned. Each variable has a further
slot, fixed at compile time, which holds an `Item` for a loop's variable and a `Lazy` for a `Let`.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from ..core.diagnostics import Fault
from ..core.evaluator import as_key
from ..core.lazy import Lazy
from ..core.values import CONTAINERS, Json, is_record, ref_name

Scope: TypeAlias = tuple[Any, ...]
Render: TypeAlias = Callable[[Scope], Json]
# Renders to the (key, value) pairs that stand for one entry of a mapping.
Entries: TypeAlias = Callable[[Scope], Sequence[tuple[Any, Json]]]
# A key for each level of a loop; None selects all of that level.
Keys: TypeAlias = tuple[str | None, ...]
# The value of a blank piece of text, which has a position and makes no copy.
SKIPPED = type("Skipped", (str,), {})()


def constant(value: Json) -> Render:
    return lambda _: value


class Batch:
    """All the items of one run of a level, before `Where`, and the parameters that they came from."""

    items: "list[Item]"
    parameters: tuple[str, ...] = ()
    has_two_orders = False  # `OrderBy` met fractions such as 1.9 and 1.10, which sort the other way round as versions.
    start: int | None = None  # Only a count has one.


class Item:
    """One item of a level. `key` is None until it is asked for, unless the source gave it.

    `numeral` is the value as text, if that is a count's number and so short that a placeholder need not be charged.
    """

    __slots__ = ("batch", "defaults", "given_key", "index", "key", "numeral", "value")

    def __init__(self, value: Json, key: str | None, index: int, batch: Batch, numeral: str = "") -> None:
        self.value = value
        self.numeral = numeral
        self.key = key
        self.index = index
        self.batch = batch
        self.given_key: Lazy[str] | None = None
        self.defaults: dict[str, Lazy[Json]] | Lazy[dict[str, Lazy[Json]]] | None = None

    def default_cells(self) -> dict[str, Lazy[Json]]:
        """Each field of `Defaults`. A computed mapping has none while it is being computed, perhaps from this item."""
        if isinstance(self.defaults, Lazy):
            return {} if self.defaults.busy else self.defaults.get()
        return self.defaults or {}

    def with_defaults(self) -> Json:
        """The value; a record also gets the `Defaults` that it lacks. Null, as in `mail:`, is an empty record."""
        record = {} if self.value is None else self.value
        if self.defaults is None or not is_record(record):
            return self.value
        return record | {field: cell.get() for field, cell in self.default_cells().items() if field not in record}

    def final_key(self) -> str:
        if self.given_key:
            return self.given_key.get()
        return self.key or self.natural_key()

    def key_so_far(self) -> str:
        """`Key` may be computed from the key that the item has without it."""
        return self.natural_key() if self.given_key and self.given_key.busy else self.final_key()

    def natural_key(self) -> str:
        """The key that the item has without the `Key` option."""
        if self.key is None:
            if name := ref_name(self.value):
                self.key = name
            elif self.value is None or isinstance(self.value, CONTAINERS):
                raise Fault(
                    f"Item {self.index + 1} has no key of its own, as only text, numbers and a plain Ref do.",
                    "Give one in the long form, such as Key: !Ref Each.Name.",
                )
            else:
                self.key = as_key(self.value)
        return self.key


class Offer(NamedTuple):
    """The items that a level had, before `Where`, under the items of the levels outside it."""

    outer: tuple[Item, ...]
    batch: Batch


class Copy:
    """One entry of the result. An entry that is no loop is a copy without keys."""

    __slots__ = ("dropped", "keys", "name", "slots")

    def __init__(self, name: str, keys: tuple[str, ...] = (), slots: Scope = ()) -> None:
        self.name = name
        self.keys = keys
        self.slots = slots
        self.dropped = False

    @property
    def scope(self) -> Scope:
        return (self, *self.slots)


class Plan:
    """A named loop's copies, and the ways that references look them up."""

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
