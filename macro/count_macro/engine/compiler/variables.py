"""Reads the names in an expression: variables with their fields and facts, parameters, and the template's `Let`."""

from collections.abc import Callable
from functools import cache, partial
from itertools import chain, islice

from ...core.diagnostics import Fault, Path, Unknown, shorten, show, show_all
from ...core.evaluator import Evaluator
from ...core.lazy import Lazy
from ...core.templates import descend
from ...core.values import NO_VALUE, Json, function_name, is_record, no_value, ref_name, step_to
from ..context import Site
from ..planner.arranging import check_position
from ..scope import Item, Render, Scope, constant
from ..syntax.expressions import Name
from ..syntax.loops import DEFAULT_VARIABLE
from .filters import Missing

_MOST_LISTED = 50  # Fields, in a message that `default` may never show.
_FACTS: dict[str, Callable[[Item], Json]] = {
    "Key": Item.final_key,
    "Index": lambda item: item.index,
    "Number": lambda item: item.index + 1,
    "Total": lambda item: len(item.batch.items),
}
FACT_NAMES = (*_FACTS, "LogicalId")
_CONSTANTS: dict[str, Json] = {"true": True, "false": False, NO_VALUE: no_value()}


def is_constant(name: Name, site: Site) -> bool:
    """Whether it is `true`, `false` or `AWS::NoValue`, and the template gives that name no other meaning."""
    return name.written in _CONSTANTS and name.head not in site.variables and not site.defines(name.head)


def is_condition(name: Name, site: Site) -> bool:
    """Whether it names one of the template's conditions, and no variable or parameter."""
    is_taken = name.head in site.variables or site.is_global(name.head)
    return name.written in site.context.conditions.plain and not is_taken


def no_resource(name: str) -> Fault:
    """For a reference to an entry of `Loops`."""
    shown = shorten(name)
    return Fault(
        f"{shown} is an entry of Loops, which makes no resource and has no value.",
        f"Follow it with ForEach: {{Like: {shown}}}.",
    )


def not_a_variable(name: str, site: Site) -> Fault:
    if name in site.context.loops:
        return no_resource(name)
    if name in site.bindings.pending:
        return Fault(
            f"{shorten(name)} is in this level's Let, which is computed for each item, once the items are known.",
            "Write its value here, or move it to the Let of an outer level.",
        )
    if not site.variables and name != DEFAULT_VARIABLE:
        near = (name, site.global_names)
        return Fault(f"There is no parameter named {shorten(name)}.", "Declare it under Parameters.", near)
    if not site.variables:
        return Fault(f"{shorten(name)} is used outside any loop.", "Add Count or ForEach, or check the indentation.")
    in_scope = shorten(", ".join(site.variables))
    near = (name, [*site.variables, *site.global_names])
    return Fault(f"There is no variable or parameter named {shorten(name)}.", f"In scope: {in_scope}.", near)


def compile_name(name: Name, site: Site) -> Render:
    variable, lets = site.variables.get(name.head), site.context.lets
    if is_constant(name, site):
        return constant(_CONSTANTS[name.written])
    if is_condition(name, site):
        return lambda _: site.evaluator.holds(name.head)
    if variable is None and not site.is_global(name.head):
        raise not_a_variable(name.head, site)
    if name.fact:
        return _compile_fact(name, site)
    if variable is None and name.head in lets:
        return lambda _: _follow_let(lets[name.head], name, site)
    if variable is None:
        return lambda _: _follow(site.parameters.value(name.head), name, 0, site)
    slot = variable.slot
    if variable.is_let:
        return lambda scope: _follow_let(scope[slot], name, site)
    if name.fields:
        return lambda scope: _field_of(scope[slot], name, site)
    if variable.has_defaults and slot != site.bindings.raw_slot:
        return lambda scope: _with_defaults(scope[slot], site)
    return _item_in(slot)


@cache  # A body may name its variable tens of thousands of times.
def _item_in(slot: int) -> Render:
    return lambda scope: scope[slot].value


def _compile_fact(name: Name, site: Site) -> Render:
    variable = site.variables.get(name.head)
    written = shorten(name.written)
    if variable is None or variable.is_let:
        raise Fault(f"{written} needs a loop's own variable before the ::.", "Use Each, or the name given with As.")
    slot = variable.slot
    if name.fact == "LogicalId":
        if not (site.owner.loop and site.owner.in_body and name.head in site.owner.loop.variables):
            raise Fault(
                f"{written} exists only in the body of a looped resource, output or condition, for its own variable.",
                f"Use {name.head}::Key.",
            )
        return lambda scope: scope[0].name
    if name.fact not in _FACTS:
        raise Fault(f"{written} does not exist.", f"Use {', '.join(FACT_NAMES)}.", (str(name.fact), FACT_NAMES))
    is_position = name.fact in ("Index", "Number")
    if is_position and not variable.has_position:
        raise no_position(written)
    fact = Item.key_so_far if name.fact == "Key" and slot == site.bindings.raw_slot else _FACTS[name.fact]

    def read(scope: Scope) -> Json:
        if is_position:
            check_position(scope[slot].batch, site)
        return fact(scope[slot])

    return read


def no_position(written: str) -> Fault:
    return Fault(
        f"{written} is not known yet: positions are taken after OrderBy and Chunk.", "Use the item, or a field of it."
    )


def _with_defaults(item: Item, site: Site) -> Json:
    record = item.with_defaults()
    if site.context.trace and record is not item.value:
        site.context.trace.note_merged(record, {}, item.value or {})
    return record


def _follow_let(let: Lazy[Json], name: Name, site: Site) -> Json:
    value = let.get()
    if let in site.context.let_fields:
        site.context.last_field = site.context.let_fields[let]
    return _follow(value, name, 0, site)


def _field_of(item: Item, name: Name, site: Site) -> Json:
    first = name.fields[0]
    if item.defaults is None or _has_field(item.value, first, site.evaluator):
        return _follow(item.value, name, 0, site, item)
    default = item.default_cells().get(first)
    if default is None:
        return _follow(item.value, name, 0, site, item)
    site.context.last_field = None
    return _follow(default.get(), name, 1, site)


def _has_field(value: Json, field: str, evaluator: Evaluator) -> bool:
    if function_name(value) and not ref_name(value):
        try:
            value = evaluator.value(value)
        except Unknown:
            return False
    return is_record(value) and step_to(value, field) is not None


def _follow(value: Json, name: Name, start: int, site: Site, item: Item | None = None) -> Json:
    """The value of the name's fields from `start` on. `item` is the one that has the first value, if any."""
    for depth in range(start, len(name.fields)):
        field = name.fields[depth]
        target = ref_name(value)
        if target and target not in site.parameters and "::" not in target:
            return {"Fn::GetAtt": [target, ".".join(name.fields[depth:])]}
        value = site.evaluator.value(value)
        step = field if isinstance(value, dict) and field in value else step_to(value, field)
        if step is None or (isinstance(value, list) and field.startswith("-")):
            raise _no_field(value, name, depth, site, item)
        site.context.last_field = value, step
        value = value[step]
    return value


def _no_field(value: Json, name: Name, depth: int, site: Site, item: Item | None) -> Fault:
    holder = shorten(".".join((name.head, *name.fields[:depth])))
    field = name.fields[depth]
    if isinstance(value, list):
        return Missing(f"{holder} has no element {shorten(field)}.", f"It has {len(value)}, numbered from 0.")
    what = holder if isinstance(value, dict) else f"{holder}, which is {show(value)},"
    cause = f"{what} has no field {shorten(field)}."
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        return Fault(
            cause, f"To read JSON, give a loop Let: {{Data: !Ref {holder} | json}}, and write Data.{shorten(field)}."
        )
    own = value if isinstance(value, dict) else {}
    defaults = item.default_cells() if item and not depth else {}
    present = list(dict.fromkeys(islice(chain(own, defaults), _MOST_LISTED)))
    fix = "A minus after a field needs spaces." if "-" in field else "Defaults, or | default, can supply one."
    fault = Missing(cause, f"It has: {show_all(present)}. {fix}", (field, present))
    if item:
        fault.find_row = partial(_row_that_lacks, name.fields[: depth + 1], item, site)
    return fault


def _row_that_lacks(fields: tuple[str, ...], item: Item, site: Site) -> Path:
    """If no item has the field, the fault is in the body, and not in this record."""
    path_of = site.context.places.path_of
    candidates = (other for other in item.batch.items if isinstance(other.value, dict) and fields[0] in other.value)
    complete = next((other for other in candidates if not descend(other.value, fields)[1]), None)
    if complete is None:
        return ()
    if row := path_of(item.value):
        return (*row, *fields[:-1])
    neighbour = path_of(complete.value)  # A key with nothing after it is found by another in its mapping.
    return (*neighbour[:-1], item.key) if item.key is not None and neighbour[-1:] == (complete.key,) else ()
