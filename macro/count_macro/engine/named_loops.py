"""The loops that have a name, as references and other loops see it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..core.lazy import Lazy, Trail
from ..core.values import Json
from .scope import Copy, Plan


class Source(NamedTuple):
    """What a level loops over. Levels that descend from one loop through `Like` share the object."""

    options: dict[str, Json]
    written: Json  # The options that decide the keys.
    counts: bool
    literal: bool  # The items are written out.


class Level(NamedTuple):
    """One level of a loop in scope: its variable, that variable's slot, and where its items come from."""

    variable: str
    slot: int
    source: Source
    is_idle: Callable[[], bool] = lambda: False  # Whether its loop uses none of the variables that it brings.
    is_inherited: bool = False  # Through `Like`.


class Variable(NamedTuple):
    """A name in scope: a level's own variable, or one from `Let`."""

    slot: int
    is_let: bool = False
    has_defaults: bool = False
    has_position: bool = True  # Not yet while the items are put in order.


class Shape:
    """What a loop declares, which is known before any item is: its levels, its variables and the loops it is `Like`."""

    def __init__(self, levels: tuple[Level, ...], variables: Mapping[str, Variable], models: "list[Followed]") -> None:
        self.levels, self.variables, self.models = levels, variables, models


class Followed(ABC):
    """A loop that has a name, so that others can be `Like` it.

    Its shape and its plan are made on first use, since loops may refer to each other in any order.
    """

    def __init__(self, name: str, shape: Lazy[Shape], trail: Trail) -> None:
        self.name, self.shape = name, shape
        self.plan = Lazy(name, self._make_plan, trail)

    @abstractmethod
    def _make_plan(self) -> Plan: ...

    @property
    def levels(self) -> tuple[Level, ...]:
        return self.shape.get().levels

    @property
    def variables(self) -> Mapping[str, Variable]:
        return self.shape.get().variables

    @property
    def counts(self) -> bool:
        return all(level.source.counts for level in self.levels)

    @property
    def is_waiting(self) -> bool:
        """Whether planning it now would lead back to a plan that is under way."""
        return self.plan.busy or self.shape.busy or any(model.is_waiting for model in self.shape.get().models)


class NamedLoop(Followed):
    """A looped entry of a section. It is the macro's own kind, or one written for AWS's samples."""

    is_sample = False
    numbered = False  # It is written with `Count:`, so `%d` is the copy's number.
    names_freely = True  # A copy's name might not start with the loop's.
    kept_names: frozenset[str] = frozenset()

    def __init__(self, section: str, name: str, entry: dict[str, Json], shape: Lazy[Shape], trail: Trail) -> None:
        super().__init__(name, shape, trail)
        self.section, self.entry = section, entry

    @abstractmethod
    def condition_of(self, copy: Copy) -> str | None:
        """The name in a copy's `Condition`."""

    @abstractmethod
    def renderer(self) -> Callable[[Copy], Json]:
        """The function that renders each copy. It must be called for the copies in their order."""
