"""What the planner and the compiler know about a place in the template, and what they may ask of the run."""

import re
from collections.abc import Callable, Iterable, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol, TypeVar

from ..core.diagnostics import Fault, Path, Report, Reported, show
from ..core.evaluator import Evaluator
from ..core.lazy import Lazy, Trail
from ..core.limits import Budget, Limits
from ..core.parameters import Parameters
from ..core.templates import walk
from ..core.values import CONTAINERS, Json, Spread
from .scope import Copy, Item, Plan, Render, Scope, constant

T = TypeVar("T")


class Role(Enum):
    """What CloudFormation takes here."""

    VALUE = auto()
    TEXT = auto()
    CONDITION = auto()
    DEPENDENCY = auto()
    LOGICAL_ID = auto()
    KEY = auto()  # Of a mapping.


class Place(Enum):
    """What becomes of the rendered value."""

    WHOLE = auto()
    ITEM = auto()  # It is an item of a list, so a `Spread` is spliced.
    CONSUMED = auto()  # The macro reads it and does not put it into the result.


class Source:
    """What a level loops over. Levels that descend from one loop through `Like` share the object.

    `options` are the level's own, and `written` is the part of them that decides the keys.
    """

    def __init__(self, options: dict[str, Json], written: Json, *, counts: bool, literal: bool) -> None:
        self.options, self.written, self.counts, self.literal = options, written, counts, literal


class Level(NamedTuple):
    variable: str
    slot: int
    source: Source
    is_idle: Callable[[], bool] = lambda: False  # Whether its loop uses none of the variables that it brings.
    is_inherited: bool = False  # Through `Like`.


class Variable(NamedTuple):
    slot: int
    is_let: bool
    has_defaults: bool
    has_position: bool = True  # Not yet while the items are put in order.


class Looped(Protocol):
    """A resource, output or condition with a loop, as references and other loops see it."""

    name: str
    section: str
    numbered: bool  # It is written with `Count:`, so `%d` is the copy's number.
    is_sample: bool
    plan: Lazy[Plan]

    @property
    def levels(self) -> tuple[Level, ...]: ...
    @property
    def variables(self) -> Mapping[str, Variable]: ...
    @property
    def counts(self) -> bool: ...
    @property
    def kept_names(self) -> frozenset[str]: ...
    @property
    def is_waiting(self) -> bool: ...
    def condition_of(self, copy: Copy) -> str | None: ...
    def may_exist(self, copy: Copy) -> bool: ...


class Names(Protocol):
    """The names of one section: those that are written, and those that its loops make."""

    entries: dict[str, Json]
    plain: dict[str, Json]

    @property
    def loops(self) -> Mapping[str, Looped]: ...
    @property
    def copies(self) -> Mapping[str, tuple[Looped, Copy]]: ...
    def register(self, loop_name: str, planned: Iterable[Copy]) -> list[Copy]: ...
    def claimant(self, name: str) -> Looped | None: ...
    def loops_named_in(self, text: str) -> set[str]: ...
    def resolves(self, name: str) -> bool: ...


class Notes(Protocol):
    """Takes down where the parts of the result were written."""

    def note(self, container: Json, step: Any, path: Path) -> None: ...
    def note_items(self, items: list[Json], rendered: list[Json], path: Path) -> None: ...


class Context(Protocol):
    """What all places of one fragment share."""

    limits: Limits
    is_snippet: bool
    budget: Budget
    report: Report
    trail: Trail
    parameters: Parameters
    evaluator: Evaluator
    inner_loops: int
    listings: dict[object, dict[object, Spread]]  # Lists of copies, by what was asked.

    @property
    def trace(self) -> Notes | None: ...
    @property
    def sections(self) -> Mapping[str, Names]: ...
    @property
    def resources(self) -> Names: ...
    @property
    def conditions(self) -> Names: ...
    @property
    def liked(self) -> frozenset[str]: ...
    def is_resource(self, name: str) -> bool: ...
    def compile(self, node: Json, site: "Site") -> Render | None: ...


class Site(NamedTuple):
    """A place in the template, at compile time."""

    path: Path
    role: Role
    place: Place
    around: tuple[str, str]  # The text that an `Fn::Join` puts on both sides.
    context: Context
    variables: dict[str, Variable]
    levels: tuple[Level, ...] = ()
    slots: int = 1
    in_loop: bool = False  # In the body or options of any loop.
    loop: Looped | None = None  # The named loop that this place is in.
    in_body: bool = False  # In that loop's body, not its options.
    eager: bool = False  # In an option or inline condition: parameters alone make an expression.
    counted: bool = False  # Positions matter, so copies that are switched off are left out.
    deferred: bool = False  # In a branch that may never be chosen, so faults wait until it is.
    raw_slot: int = 0  # In this slot's `Key` or `Defaults`, which see the item without them.
    condition: Render | None = None  # The entry's own.
    guards: tuple[tuple[Render, bool], ...] = ()  # The enclosing `Fn::If` tests, and the outcome that leads here.
    foreign: frozenset[str] = frozenset()  # The identifiers of the enclosing `Fn::ForEach`.
    pending: frozenset[str] = frozenset()  # The `Let` variables of the level whose items are being found.
    is_charged: bool = False  # The budget has been charged this source, so what is not rendered can be spared.
    resource: tuple[str, int] | None = None  # The type of the enclosing resource, and the length of its path.

    @property
    def budget(self) -> Budget:
        return self.context.budget

    @property
    def parameters(self) -> Parameters:
        return self.context.parameters

    @property
    def evaluator(self) -> Evaluator:
        return self.context.evaluator

    def at(self, *steps: str | int, role: Role = Role.VALUE, place: Place = Place.WHOLE) -> "Site":
        """A place below this one. It inherits all but the first four fields."""
        return Site(self.path + steps, role, place, ("", ""), *self[4:])

    def moved(self, path: Path) -> "Site":
        return Site(path, Role.VALUE, Place.WHOLE, ("", ""), *self[4:])

    def names_variable(self, text: str) -> bool:
        """Whether the text is a variable, or a field or fact of one."""
        return text.partition(".")[0].partition("::")[0] in self.variables

    def awaits_foreign_loop(self, node: Json) -> bool:
        """Whether the node may hold the identifier of an enclosing `Fn::ForEach`, and so has no value yet."""
        texts = (text for _, text in walk(node) if isinstance(text, str)) if self.foreign else ()
        return any(not self.foreign.isdisjoint(re.findall(r"\w+", text)) for text in texts)

    def defines(self, name: str) -> bool:
        return name in self.parameters or name in self.context.resources.entries

    def is_ordinary(self, name: str) -> bool:
        """Whether it names a parameter or resource that no loop has to do with. Most names do."""
        resources = self.context.resources
        return name in resources.plain or (name in self.parameters and name not in resources.loops)

    def compile(self, node: Json) -> Render | None:
        """None means that the node stays as it is."""
        return self.context.compile(node, self)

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
        return self.context.report.add(fault, self.path, ", ".join(labels), parameters)

    def reading(self, render: Render, read: Callable[[Json], T]) -> Callable[[Scope], T]:
        """Renders and interprets a value. A fault is reported here, with the parameters that were read."""
        parameters = self.parameters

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
        decide = self.evaluator.decide
        if self.condition and isinstance(name := self.condition(scope), str) and decide(name) is False:
            if scope[0] and self.path[0] == "Outputs" and not self.foreign:
                scope[0].dropped = True
            return True
        return any(decide(test(scope)) is (not outcome) for test, outcome in self.guards)


def _label(item: Item) -> str:
    name = item.value if item.key is None else item.key
    return f"item {item.index + 1}" if isinstance(name, CONTAINERS) else f"item {show(name)}"
