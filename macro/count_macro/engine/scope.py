"""What changes from copy to copy while a compiled body is rendered.

A scope is a tuple. Slot 0 is the `Copy` being rendered, or None while copies are planned. Each variable has a further
slot, fixed at compile time, which holds an `Item` for a loop's variable and a `Lazy` for a `Let`.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from .diagnostics import Fault
from .evaluation import as_key
from .lazy import Lazy
from .values import CONTAINERS, Json, ref_name

Scope: TypeAlias = tuple[Any, ...]
Render: TypeAlias = Callable[[Scope], Json]


class Batch:
    """All the items of one run of a level, before `Where`, and the parameters that they came from."""

    items: "list[Item]"
    parameters: tuple[str, ...] = ()
    start: int | None = None  # Only a count has one.


class Item:
    """`key` is None until it is asked for, unless the source gave it.

    `text` is the value where that is text that needs no escape in JSON or `Fn::Sub`: the case that must be fast.
    """

    __slots__ = ("batch", "defaults", "given_key", "index", "key", "text", "value")

    def __init__(self, value: Json, key: str | None, index: int, batch: Batch, text: str = "") -> None:
        self.value = value
        self.key = key
        self.index = index
        self.batch = batch
        self.text = text
        self.given_key: Lazy[str] | None = None
        self.defaults: dict[str, Lazy[Json]] | None = None

    def final_key(self) -> str:
        return self.given_key.get() if self.given_key else self.key or self.natural_key()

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


def keys_in(scope: Scope, slots: list[int]) -> tuple[str, ...]:
    if len(slots) == 1:
        item = scope[slots[0]]
        return (item.key if item.key and not item.given_key else item.final_key(),)
    return tuple([scope[slot].final_key() for slot in slots])


def constant(value: Json) -> Render:
    return lambda _: value
