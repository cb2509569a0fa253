"""Values that may depend on each other in any order: conditions, `Let` values and plans."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from .diagnostics import Fault, shorten
from .limits import too_deep

T_co = TypeVar("T_co", covariant=True)


class Trail:
    """The lazy values that are being computed, outermost first."""

    def __init__(self, most_depth: int) -> None:
        self.most_depth = most_depth
        self.open: list[Lazy[Any]] = []


class Lazy(Generic[T_co]):
    """Computed once, on first use. A failure is remembered too, and a cycle is a fault that shows the chain."""

    __slots__ = ("_compute", "_fault", "_trail", "_value", "busy", "label")
    _value: T_co

    def __init__(self, label: str, compute: Callable[[], T_co], trail: Trail) -> None:
        self.label, self._trail = label, trail
        self._compute: Callable[[], T_co] | None = compute
        self._fault: Fault | None = None
        self.busy = False

    def get(self) -> T_co:
        if self._compute is None:
            return self._value
        if self._fault:
            raise self._fault.with_traceback(None)
        trail = self._trail.open
        if self.busy:
            chain = " -> ".join(link.label for link in [*trail[trail.index(self) :], self])
            raise Fault(f"These depend on each other in a cycle: {shorten(chain, 200)}.", "Remove one of the links.")
        if len(trail) > self._trail.most_depth:
            raise too_deep(self._trail.most_depth)
        trail.append(self)
        self.busy = True
        try:
            self._value = self._compute()
        except Fault as fault:
            self._fault = fault
            raise
        finally:
            self.busy = False
            trail.pop()
        self._compute = None
        return self._value
