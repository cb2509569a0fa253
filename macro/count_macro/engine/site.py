"""What the compiler knows about the place in the template that it is looking at."""

from collections.abc import Callable
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from .diagnostics import Fault, Path, Reported, show
from .scope import Item, Render, Scope, constant
from .values import CONTAINERS, Json

if TYPE_CHECKING:
    from .planning import NamedLoop
    from .run import Run

T = TypeVar("T")


class Role(Enum):
    """What CloudFormation takes here."""

    VALUE = auto()
    TEXT = auto()
    CONDITION = auto()
    DEPENDENCY = auto()


class Place(Enum):
    """What becomes of the rendered value."""

    WHOLE = auto()
    ITEM = auto()  # It is an item of a list, so a `Spread` is spliced.
    CONSUMED = auto()  # The macro reads it and does not put it into the result.


class Source:
    """What a level loops over. Levels that descend from one loop through `Like` share the object."""

    def __init__(self, written: Json, *, counts: bool, literal: bool) -> None:
        self.written, self.counts, self.literal = written, counts, literal


class Level(NamedTuple):
    variable: str
    slot: int
    source: Source


class Variable(NamedTuple):
    slot: int
    is_let: bool
    has_defaults: bool


class Site(NamedTuple):
    path: Path
    role: Role
    place: Place
    around: tuple[str, str]  # The text that an `Fn::Join` puts on both sides.
    run: "Run"
    variables: dict[str, Variable]
    levels: tuple[Level, ...] = ()
    slots: int = 1
    in_loop: bool = False  # In the body or options of any loop.
    loop: "NamedLoop | None" = None  # The named loop that this place is in.
    in_body: bool = False  # In that loop's body, not its options.
    eager: bool = False  # In an option or inline condition: parameters alone make an expression.
    counted: bool = False  # Positions matter, so copies that are switched off are left out.
    deferred: bool = False  # In a branch that may never be chosen, so faults wait until it is.
    raw_slot: int = 0  # In this slot's `Key` or `Defaults`, which see the item without them.
    condition: Render | None = None  # The entry's own.
    guards: tuple[tuple[Render, bool], ...] = ()  # The enclosing `Fn::If` tests, and the outcome that leads here.
    foreign: frozenset[str] = frozenset()  # The identifiers of the enclosing `Fn::ForEach`.

    def at(self, *steps: str | int, role: Role = Role.VALUE, place: Place = Place.WHOLE) -> "Site":
        # `_replace` would take four times as long, and this runs for every node.
        return tuple.__new__(Site, (self.path + steps, role, place, ("", "")) + self[4:])

    def moved(self, path: Path) -> "Site":
        return tuple.__new__(Site, (path, Role.VALUE, Place.WHOLE, ("", "")) + self[4:])

    def compile(self, node: Json) -> Render | None:
        """None means that the node stays as it is."""
        return self.run.compile(node, self)

    def renderer(self, node: Json) -> Render:
        return self.compile(node) or constant(node)

    def report(self, fault: Fault, scope: Scope = ()) -> Reported:
        if isinstance(fault, Reported):
            return fault
        items = [slot for slot in scope if isinstance(slot, Item)]
        copy = scope[0] if scope and scope[0] and scope[0].keys else None
        labels = [f"copy {copy.name}"] if copy else []
        labels += [_label(item) for item in items[len(copy.keys) if copy and copy.slots else 0 :]]
        parameters = items[-1].batch.parameters if items else ()
        return self.run.report.add(fault, self.path, ", ".join(labels), parameters)

    def reading(self, render: Render, read: Callable[[Json], T]) -> Callable[[Scope], T]:
        """Renders and interprets a value. A fault is reported here, with the parameters that were read."""
        parameters = self.run.parameters

        def run(scope: Scope) -> T:
            mark = len(parameters.reads)
            try:
                return read(render(scope))
            except Fault as fault:
                fault.parameters = fault.parameters or parameters.read_since(mark)
                raise self.report(fault, scope) from None

        return run

    def is_switched_off(self, scope: Scope) -> bool:
        """Whether CloudFormation will ignore this place. Asking marks an output that is off to be dropped."""
        decide = self.run.evaluator.decide
        if self.condition and isinstance(name := self.condition(scope), str) and decide(name) is False:
            if scope[0] and self.path[0] == "Outputs" and not self.foreign:
                scope[0].dropped = True
            return True
        return any(decide(test(scope)) is (not outcome) for test, outcome in self.guards)


def _label(item: Item) -> str:
    name = item.value if item.key is None else item.key
    return f"item {item.index + 1}" if isinstance(name, CONTAINERS) else f"item {show(name)}"
