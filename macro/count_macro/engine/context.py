"""What is known about a place in the template while it is compiled: the `Site`, and the run's `Context`."""

import re
from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

from ..core.diagnostics import Fault, Path, Report, Reported, show, unquoted
from ..core.evaluator import Evaluator
from ..core.lazy import Lazy
from ..core.limits import Budget
from ..core.parameters import Parameters
from ..core.templates import walk
from ..core.values import CONTAINERS, Json, Spread, is_record, scalar_text
from .fragment import Fragment
from .named_loops import Followed, Level, NamedLoop, Variable
from .scope import Copy, Item, Render, Scope
from .sections import Section
from .source_map import Trace

T = TypeVar("T")

# Turns a node into a function of the scope, or into None if it stays as it is. This is the one call that goes against
# the imports: an option is a small template, so `planner/options.py` needs the compiler, which plans inner loops.
Compiler = Callable[[Json, "Site"], Render | None]


class Context:
    """What all places of one fragment share."""

    def __init__(
        self, fragment: Fragment, budget: Budget, evaluator: Evaluator, trace: Trace | None, compiler: Compiler
    ) -> None:
        self.fragment, self.budget, self.limits = fragment, budget, budget.limits
        self.evaluator, self.parameters, self.trail = evaluator, evaluator.parameters, evaluator.trail
        self.trace, self.compiler = trace, compiler
        # A snippet cannot tell which parameters are secret.
        self.report = Report(fragment.spells_out if fragment.is_snippet else None)
        self.conditions = Section("Conditions", (), None)
        self.resources = Section("Resources", self.parameters.declarations, self.limits.resources)
        outputs = Section("Outputs", (), self.limits.outputs)
        self.sections = {section.name: section for section in (self.conditions, self.resources, outputs)}
        self.lets: dict[str, Lazy[Json]] = {}  # These two are the template's own, from `Metadata.CountMacro`.
        self.loops: dict[str, Followed] = {}
        self.inner_loops = 0
        self.is_planning = False  # The copies are being found and named, so what is computed may end in a logical ID.
        self.last_field: tuple[Json, Any] | None = None  # The container and step that an expression read last.
        self.let_fields: dict[Lazy[Json], tuple[Json, Any]] = {}  # The same for each `Let` value, while tracing.
        self.listings: dict[object, dict[object, Spread]] = {}  # Lists of copies, by what was asked.

    def site(self, *path: str) -> "Site":
        """A place outside any loop."""
        return Site(path, Role.VALUE, Place.WHOLE, ("", ""), self, Bindings({}), Owner(), Mode())

    @cached_property
    def places(self) -> Trace:
        """Finds where a record was written. Without a trace, it knows only those that the macro left as they were."""
        return self.trace or Trace(self.fragment.tree)

    def row_at_fault(self, fault: Fault, items: list[Item]) -> Path:
        """Where the field that was read last is written, if the fault quotes its value."""
        if not self.last_field or not items:
            return ()
        holder, step = self.last_field
        value = holder[step]
        if show(value) not in fault.cause:
            return ()
        if isinstance(value, CONTAINERS):  # Unless another record has a single value there, the body is at fault.
            records = (other.value for item in items for other in item.batch.items if is_record(other.value))
            if all(isinstance(record.get(step, value), CONTAINERS) for record in records):
                return ()
        return self.places.path_of(holder, step)

    def check_spelling(self, value: Json) -> None:
        """For a value that goes into text. A logical ID must not hang on whether a number is written 3.1 or 3.10."""
        if self.is_planning and isinstance(value, float) and scalar_text(value) != repr(float(value)):
            raise Fault(
                f"The fraction {unquoted(scalar_text(value))} goes into text that may name a copy.",
                f"Put it in quotes. If a copy is deployed under the spelling {show(float(value))}, Keep its name.",
            )

    def may_exist(self, loop: NamedLoop, copy: Copy) -> bool:
        """Whether a copy's condition is true, or not known yet."""
        condition = loop.condition_of(copy)
        return condition is None or self.evaluator.decide(condition) is not False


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


class Bindings(NamedTuple):
    """The names in scope. The planner sets them, and expressions read them."""

    variables: dict[str, Variable]
    levels: tuple[Level, ...] = ()
    slots: int = 1
    pending: frozenset[str] = frozenset()  # The `Let` variables of the level whose items are being found.
    foreign: frozenset[str] = frozenset()  # The identifiers of the enclosing `Fn::ForEach`.
    raw_slot: int = 0  # In this slot's `Key` or `Defaults`, which see the item without them.


class Owner(NamedTuple):
    """The entry that a place is in, and when CloudFormation will look at it. References read this."""

    loop: NamedLoop | None = None
    in_body: bool = False  # In that loop's body, not its options.
    resource: tuple[str, int] | None = None  # The resource's type, and the length of its path.
    condition: Render | None = None
    guards: tuple[tuple[Render, bool], ...] = ()  # The enclosing `Fn::If` tests, and the outcome that leads here.


class Mode(NamedTuple):
    """How the compiler treats what it meets."""

    in_loop: bool = False  # In the body or options of any loop.
    eager: bool = False  # In an option or inline condition: parameters alone make an expression.
    counted: bool = False  # Positions matter, so copies that are switched off are left out.
    deferred: bool = False  # In a branch that may never be chosen, so faults wait until it is.
    is_charged: bool = False  # This source is charged each time that it is rendered.


class Site(NamedTuple):
    """A place in the template, at compile time. The first four fields are its own, and it inherits the others."""

    path: Path
    role: Role
    place: Place
    around: tuple[str, str]  # The text that an `Fn::Join` puts on both sides.
    context: Context
    bindings: Bindings
    owner: Owner
    mode: Mode

    @property
    def parameters(self) -> Parameters:
        return self.context.parameters

    @property
    def evaluator(self) -> Evaluator:
        return self.context.evaluator

    @property
    def variables(self) -> dict[str, Variable]:
        return self.bindings.variables

    @property
    def levels(self) -> tuple[Level, ...]:
        return self.bindings.levels

    def at(self, *steps: str | int, role: Role = Role.VALUE, place: Place = Place.WHOLE) -> "Site":
        """A place below this one."""
        return Site(self.path + steps, role, place, ("", ""), self.context, self.bindings, self.owner, self.mode)

    def moved(self, path: Path) -> "Site":
        return Site(path, Role.VALUE, Place.WHOLE, ("", ""), self.context, self.bindings, self.owner, self.mode)

    def with_bindings(self, **changes: Any) -> "Site":
        return self._replace(bindings=self.bindings._replace(**changes))

    def with_owner(self, **changes: Any) -> "Site":
        return self._replace(owner=self.owner._replace(**changes))

    def with_mode(self, **changes: bool) -> "Site":
        return self._replace(mode=self.mode._replace(**changes))

    def compile(self, node: Json) -> Render | None:
        return self.context.compiler(node, self)

    def names_variable(self, text: str) -> bool:
        """Whether the text is a variable, or a field or fact of one."""
        return text.partition(".")[0].partition("::")[0] in self.variables

    def awaits_foreign_loop(self, node: Json) -> bool:
        """Whether the node may hold the identifier of an enclosing `Fn::ForEach`, and so has no value yet."""
        foreign = self.bindings.foreign
        texts = (text for _, text in walk(node) if isinstance(text, str))
        return bool(foreign) and any(not foreign.isdisjoint(re.findall(r"\w+", text)) for text in texts)

    def defines(self, name: str) -> bool:
        return self.is_global(name) or name in self.context.resources.entries

    def is_global(self, name: str) -> bool:
        """Whether it names a parameter or a value of the template's own `Let`, which are read alike."""
        return name in self.context.parameters or name in self.context.lets

    @property
    def global_names(self) -> list[str]:
        return [*self.parameters.declarations, *self.context.lets]

    def is_ordinary(self, name: str) -> bool:
        """Whether it names a parameter or resource that no loop has to do with. Most names do."""
        resources = self.context.resources
        return name in resources.plain or (name in self.parameters and name not in resources.loops)

    def report(self, fault: Fault, scope: Scope = ()) -> Reported:
        if isinstance(fault, Reported):
            return fault
        items = [slot for slot in scope if isinstance(slot, Item)]
        parameters = items[-1].batch.parameters if items else ()
        if not fault.find_row:
            fault.find_row = partial(self.context.row_at_fault, fault, items)
        return self.context.report.add(fault, self.path, _label(scope[0] if scope else None, items), parameters)

    def placing(self, compute: Callable[[], T]) -> T:
        """Computes something now. A fault that has no place yet is reported here."""
        try:
            return compute()
        except Fault as fault:
            raise self.report(fault) from None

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
        condition = self.owner.condition(scope) if self.owner.condition else None
        if isinstance(condition, str) and decide(condition) is False:
            if scope[0] and self.path[0] == "Outputs" and not self.bindings.foreign:
                scope[0].dropped = True
            return True
        return any(decide(test(scope)) is (not outcome) for test, outcome in self.owner.guards)


def _label(copy: Copy | None, items: list[Item]) -> str:
    """Says which copy, and which items of its inner loops, a fault was met in."""
    labels = []
    if copy and copy.keys:
        labels.append(f"copy {copy.name}")
        if copy.slots:  # The first items are those that the copy is named for.
            items = items[len(copy.keys) :]
    for item in items:
        name = item.value if item.key is None else item.key
        labels.append(f"item {item.index + 1 if isinstance(name, CONTAINERS) else show(name)}")
    return ", ".join(labels)
