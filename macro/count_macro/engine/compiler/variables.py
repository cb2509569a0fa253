"""Computes a parsed expression from the variables in the scope, and from the parameters."""

import operator
from collections.abc import Callable, Iterable

from ...core.diagnostics import Fault, Unknown, shorten, show, show_all
from ...core.evaluator import Evaluator
from ...core.limits import Cost
from ...core.values import Json, function_name, is_record, json_size, ref_name, whole_number, with_text_keys
from ..context import Site
from ..scope import Item, Render, Scope, constant
from ..syntax.expressions import COMPARISONS, Call, Filtered, Literal, Name, Node
from ..syntax.loops import DEFAULT_VARIABLE
from .filters import Pace, filter_of, read_argument

_Step = Callable[[Json, Scope], Json]  # Takes the value so far through one filter.
_FACTS: dict[str, Callable[[Item], Json]] = {
    "Key": Item.final_key,
    "Index": lambda item: item.index,
    "Number": lambda item: item.index + 1,
    "Total": lambda item: len(item.batch.items),
}
FACT_NAMES = (*_FACTS, "LogicalId")
_ON_NUMBERS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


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


def _compile_filtered(node: Filtered, site: Site) -> Render:
    first = compile_value(node.first, site)
    steps = [_compile_call(call, site) for call in node.calls]
    # Up to the last filter that only decides, what a snippet withholds may be read.
    cut = max((index + 1 for index, call in enumerate(node.calls) if filter_of(call).decides), default=0)
    if cut:
        first = site.parameters.for_deciding(_chain(first, steps[:cut], site))
    return _chain(first, steps[cut:], site) if steps[cut:] else first


def _chain(first: Render, steps: list[_Step], site: Site) -> Render:
    def filtered(scope: Scope) -> Json:
        mark = len(site.parameters.reads)
        value = first(scope)
        try:
            for step in steps:
                value = step(value, scope)
        except Fault as fault:
            fault.parameters = fault.parameters or site.parameters.read_since(mark)
            raise
        return value

    return filtered


def _compile_call(call: Call, site: Site) -> _Step:
    """Applies one filter, and charges for it."""
    row, budget = filter_of(call), site.context.budget
    renders = [compile_value(node, site) for node in call.arguments]
    for kind, node in zip(row.arguments, call.arguments, strict=True):
        if isinstance(node, Literal):
            read_argument(call.filter, kind, node.value, site)  # A fault shows even where there is no copy.

    def step(value: Json, scope: Scope) -> Json:
        arguments = [
            read_argument(call.filter, kind, render(scope), site)
            for kind, render in zip(row.arguments, renders, strict=True)
        ]
        value = value if row.takes_any else site.evaluator.text(value)
        budget.work(Cost.FILTER + _steps_for(value, row.pace))
        if row.size:
            budget.spend(row.size(value, *arguments))
        if row.takes_any:
            return row.apply(site, value, *arguments)
        if row.pace is Pace.COPYING:
            budget.spend(len(value))
        return row.apply(value, *arguments)

    return step


def _steps_for(value: Json, pace: Pace) -> int:
    if pace is Pace.BY_LETTER:
        return (len(value) if isinstance(value, str) else json_size(value)) // Cost.LETTERS_PER_STEP
    if pace is Pace.ADDRESS:
        return Cost.ADDRESS
    return len(value) // Cost.CHARACTERS_PER_STEP if isinstance(value, str) else 0


def compile_value(node: Node, site: Site) -> Render:
    if isinstance(node, Literal):
        return constant(node.value)
    if isinstance(node, Name):
        return _compile_name(node, site)
    if isinstance(node, Filtered):
        return _compile_filtered(node, site)
    sign, second = node.rest[0]
    if sign in ("==", "!="):
        left, right, text = compile_value(node.first, site), compile_value(second, site), site.evaluator.text
        return site.parameters.for_deciding(lambda scope: (text(left(scope)) == text(right(scope))) == (sign == "=="))
    first = _compile_number(node.first, site)
    steps = [(_ON_NUMBERS[sign], _compile_number(operand, site)) for sign, operand in node.rest]

    def calculate(scope: Scope) -> int:
        site.context.budget.work(Cost.OPERATION * len(steps))
        mark = len(site.parameters.reads)
        result = first(scope)
        for apply, operand in steps:
            try:
                result = apply(result, operand(scope))
            except ZeroDivisionError:
                fault = Fault(f"The expression divides {show(result)} by zero.", "Guard it with Where or Fn::If.")
                fault.parameters = site.parameters.read_since(mark)
                raise fault from None
            if result.bit_length() > 64:
                whole_number(result, "The result")
        return result

    return site.parameters.for_deciding(calculate) if sign in COMPARISONS else calculate


def _compile_number(node: Node, site: Site) -> Callable[[Scope], int]:
    render, whole = compile_value(node, site), site.evaluator.whole
    what = shorten(node.written) if isinstance(node, Name) else "An operand"

    def number(scope: Scope) -> int:
        value = render(scope)
        return value if type(value) is int else whole(value, what)

    return number


def _compile_name(name: Name, site: Site) -> Render:
    variable, evaluator = site.variables.get(name.head), site.evaluator
    if variable is None and not site.is_global(name.head):
        raise not_a_variable(name.head, site)
    if name.fact:
        return _compile_fact(name, site)
    if variable is None and name.head in site.context.lets:
        return lambda _: _follow(site.context.lets[name.head].get(), name, 0, site)
    if variable is None:
        return lambda _: _follow(site.parameters.value(name.head), name, 0, site)
    slot = variable.slot
    if variable.is_let:
        return lambda scope: _follow(scope[slot].get(), name, 0, site)

    def field(scope: Scope) -> Json:
        item, first = scope[slot], name.fields[0]
        if item.defaults and first in item.defaults and not _has_field(item.value, first, evaluator):
            return _follow(item.defaults[first].get(), name, 1, site)
        return _follow(item.value, name, 0, site, item.defaults or ())

    if name.fields:
        return field
    if variable.has_defaults and slot != site.bindings.raw_slot:
        return lambda scope: scope[slot].with_defaults()
    return lambda scope: scope[slot].value


def _compile_fact(name: Name, site: Site) -> Render:
    variable, written = site.variables.get(name.head), shorten(name.written)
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
    if name.fact in ("Index", "Number") and not variable.has_position:
        raise no_position(written)
    fact = Item.key_so_far if name.fact == "Key" and slot == site.bindings.raw_slot else _FACTS[name.fact]
    return lambda scope: fact(scope[slot])


def no_position(written: str) -> Fault:
    return Fault(
        f"{written} is not known yet: positions are taken after OrderBy and Chunk.", "Use the item, or a field of it."
    )


def _has_field(value: Json, field: str, evaluator: Evaluator) -> bool:
    if function_name(value) and not ref_name(value):
        try:
            value = evaluator.value(value)
        except Unknown:
            return False
    return is_record(value) and field in with_text_keys(value)


def _follow(value: Json, name: Name, start: int, site: Site, defaults: Iterable[str] = ()) -> Json:
    """The value of the name's fields from `start` on."""
    for depth in range(start, len(name.fields)):
        field = name.fields[depth]
        if (target := ref_name(value)) and target not in site.parameters and "::" not in target:
            return {"Fn::GetAtt": [target, ".".join(name.fields[depth:])]}
        value = site.evaluator.value(value)
        if isinstance(value, dict) and field in value:
            value = value[field]
            continue
        if isinstance(value, list) and field.isdecimal() and len(field) < 10 and int(field) < len(value):
            value = value[int(field)]
            continue
        present = with_text_keys(value) if isinstance(value, dict) else {}
        if field not in present:
            raise _no_field(value, name, depth, list(dict.fromkeys([*present, *(() if depth else defaults)])))
        value = present[field]
    return value


def _no_field(value: Json, name: Name, depth: int, present: list[str]) -> Fault:
    holder, field = shorten(".".join((name.head, *name.fields[:depth]))), name.fields[depth]
    if isinstance(value, list):
        return Fault(f"{holder} has no element {shorten(field)}.", f"It has {len(value)}, numbered from 0.")
    what = holder if isinstance(value, dict) else f"{holder}, which is {show(value)},"
    fix = "A minus after a field needs spaces." if "-" in field else "Defaults can supply one."
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        fix = f"To read JSON, give a loop Let: {{Data: !Ref {holder} | json}}, and write Data.{shorten(field)}."
    return Fault(f"{what} has no field {shorten(field)}.", f"It has: {show_all(present)}. {fix}", (field, present))
