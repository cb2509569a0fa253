"""The limits on an expansion, and the budget that refuses an excess before the work is done."""

from typing import NamedTuple

from .diagnostics import Fault, Overrun
from .values import CONTAINERS, Json, encode, json_size

# One character is at most this many bytes of JSON (`\u001f`).
BYTES_PER_CHARACTER = 6
_ALLOWANCE_PER_ITEM = 50  # For the options that each item is put through.


class Limits(NamedTuple):
    """The first three are CloudFormation's quotas."""

    resources: int = 500
    outputs: int = 200
    template_bytes: int = 1_000_000
    items: int = 100_000
    depth: int = 100


DEFAULT_LIMITS = Limits()


class Budget:
    """Counts the items that loops visit and the bytes that they make.

    Measuring the result would take as long as sending it, so each step charges an upper bound for what it makes,
    scratch values included. The result is measured only if `spent` ends above the limit, and work stops as soon as
    `spent` is so far above it that no real template could fit.
    """

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.spent = 0
        self._ceiling = 8 * limits.template_bytes
        self._visited = 0

    def spend(self, size: int) -> None:
        self.spent += size
        if self.spent > self._ceiling:
            raise self._too_much()

    def _too_much(self) -> Fault:
        return Overrun(
            f"The loops make or compute too much for the limit of {self.limits.template_bytes:,} bytes.",
            "Use fewer items, smaller bodies and options, or nested stacks.",
        )

    def spend_on(self, value: Json) -> None:
        if isinstance(value, CONTAINERS):
            size = json_size(value)
            if size > self.limits.template_bytes:
                raise self._too_much()
            self.spend(size)
        else:
            self.spend(BYTES_PER_CHARACTER * len(value) if isinstance(value, str) else len(repr(value)))

    def spare(self, size: int) -> None:
        """Allows for source that was charged with its surroundings but is not rendered."""
        self._ceiling += size

    def visit(self, count: int) -> None:
        if self._visited + count > self.limits.items:
            kind = Fault if count > self.limits.items else Overrun
            raise kind(
                f"The loops would visit more than the limit of {self.limits.items:,} items.",
                f"Loop over fewer: a template holds at most {self.limits.resources:,} resources.",
            )
        self._visited += count
        self._ceiling += _ALLOWANCE_PER_ITEM * count

    def too_deep(self) -> Fault:
        return Fault(f"The nesting is deeper than the limit of {self.limits.depth}.", "Flatten it.")

    def admit(self, node: Json, depth: int) -> str:
        """The compact JSON of a part of the input that lies `depth` levels down, if it is within the limits."""
        room = self.limits.depth - depth
        try:
            text = encode(node)
        except RecursionError:
            raise self.too_deep() from None
        except (TypeError, ValueError):
            raise Fault("This holds a key or number that JSON cannot carry.", "Write it as text.") from None
        if text.count("{") + text.count("[") > room and _is_deeper(node, room):
            raise self.too_deep()
        return text


def _is_deeper(node: Json, room: int) -> bool:
    layer = [node]
    for _ in range(room + 1):
        layer = [part for part in layer if isinstance(part, CONTAINERS)]
        if not layer:
            return False
        layer = [child for part in layer for child in (part.values() if isinstance(part, dict) else part)]
    return True
