"""Compiles expressions: decides whether one is the macro's, and computes its value from the scope."""

import operator
import re
from collections.abc import Callable, Iterable

from . import on_demand
from .diagnostics import Fault, Unknown, shorten, show, show_all
from .evaluation import Evaluator
from .expressions import BadSyntax, Expression, Literal, Name, Node, heads, parse
from .scope import Item, Render, Scope, constant
from .site import Site
from .values import Json, function_name, is_record, ref_name, whole_number, with_text_keys

DEFAULT_VARIABLE = "Each"
_FACTS: dict[str, Callable[[Item], Json]] = {
    "Key": Item.final_key,
    "Index": lambda item: item.index,
    "Number": lambda item: item.index + 1,
    "Total": lambda item: len(item.batch.items),
}
_FACT_NAMES = (*_FACTS, "LogicalId")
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
_MACRO_SHAPE = re.compile(rf"{DEFAULT_VARIABLE}|::(?:{'|'.join(_FACT_NAMES)})|\|")
_LEADING = re.compile(r"\s*(?:[(0-9'-]|(\w+))")


def compile_expression(text: str, site: Site) -> Render | None:
    """None if the text is not the macro's. Raises for a slip: text that looks like the macro's and is not."""
    key = (text, id(site.variables), site.eager, site.in_loop, site.in_body, site.raw_slot, site.foreign)
    known = site.run.expressions
    if key not in known:
        known[key] = _compile_expression(text, site), site.variables  # Holding on to them keeps their `id` unique.
    return known[key][0]


def _compile_expression(text: str, site: Site) -> Render | None:
    if not (site.eager or _MACRO_SHAPE.search(text) or any(name in text for name in site.variables)):
        return None
    try:
        expression = parse(text, site.run.budget)
    except BadSyntax:
        if _starts_as_expression(text, site):
            raise
        return None
    if any(name.head in site.variables for name in expression.names):
        return _compile(expression, site)
    if site.eager and any(name.head in site.run.parameters for name in expression.names):
        return _compile(expression, site)
    if stray := _stray_name(expression, site):
        raise needs_variable(text) if stray in site.run.parameters else _not_a_variable(stray, site)
    return None


def compile_selector(text: str, site: Site) -> Render | None:
    """None unless the text parses and has names, all of them variables or parameters."""
    try:
        expression = parse(text, site.run.budget)
    except BadSyntax:
        return None
    return _compile(expression, site) if expression.names and _are_known(expression.names, site) else None


def is_ours(text: str, site: Site) -> bool:
    """Whether `${text}` would be replaced or refused, so that `${!text}` is an escape."""
    try:
        return compile_expression(text, site._replace(eager=False)) is not None
    except Fault:
        return True


def names_variable(text: str, site: Site) -> bool:
    """Whether the text is a variable, or a field or fact of one."""
    return text.partition(".")[0].partition("::")[0] in site.variables


def _are_known(names: Iterable[Name], site: Site) -> bool:
    return all(name.head in site.variables or name.head in site.run.parameters for name in names)


def _starts_as_expression(text: str, site: Site) -> bool:
    leading = _LEADING.match(text)
    if not leading:
        return False
    return leading[1] in site.variables if leading[1] else not site.variables.keys().isdisjoint(heads(text))


def _stray_name(expression: Expression, site: Site) -> str | None:
    """The name that the writer took for a loop variable, if the expression has the macro's shape."""
    filtered = any(name in on_demand.filters.FILTER_NAMES for name, _ in expression.filters)
    for name in expression.names:
        if site.in_loop and (filtered or name.fact in _FACT_NAMES):
            return name.head
        if name.head == DEFAULT_VARIABLE and name.head not in site.foreign and not site.run.defines(name.head):
            return name.head
    return None


def needs_variable(text: str) -> Fault:
    return Fault(
        f"{shorten(text)} uses only parameters, and an expression in a loop's body needs a loop variable.",
        f"Compute it in the long form, as in Let: {{Value: !Ref {shorten(text)}}}.",
    )


def _not_a_variable(name: str, site: Site) -> Fault:
    if not site.variables:
        return Fault(f"{shorten(name)} is used outside any loop.", "Add Count or ForEach, or check the indentation.")
    in_scope = shorten(", ".join(site.variables))
    near = (name, [*site.variables, *site.run.parameters.declarations])
    return Fault(f"There is no variable or parameter named {shorten(name)}.", f"In scope: {in_scope}.", near)


def _compile(expression: Expression, site: Site) -> Render:
    render = _compile_node(expression.root, site)
    if not expression.filters:
        return render
    filters = [(on_demand.filters.filter_named(name, width), width or 0) for name, width in expression.filters]
    text, spend = site.run.evaluator.text, site.run.budget.spend

    def filtered(scope: Scope) -> str:
        value = text(render(scope))
        for apply, width in filters:
            spend(2 * len(value) + width + 8)
            value = apply(value)
        return value

    return filtered


def _compile_node(node: Node, site: Site) -> Render:
    if isinstance(node, Literal):
        return constant(node.value)
    if isinstance(node, Name):
        return _compile_name(node, site)
    sign, second = node.rest[0]
    if sign in ("==", "!="):
        left, right, text = _compile_node(node.first, site), _compile_node(second, site), site.run.evaluator.text
        return lambda scope: (text(left(scope)) == text(right(scope))) == (sign == "==")
    first = _compile_number(node.first, site)
    steps = [(_ON_NUMBERS[sign], _compile_number(operand, site)) for sign, operand in node.rest]
    spend = site.run.budget.spend

    def calculate(scope: Scope) -> int:
        spend(16 * len(steps))
        mark = len(site.run.parameters.reads)
        result = first(scope)
        for apply, operand in steps:
            try:
                result = apply(result, operand(scope))
            except ZeroDivisionError:
                fault = Fault(f"The expression divides {show(result)} by zero.", "Guard it with Where or Fn::If.")
                fault.parameters = site.run.parameters.read_since(mark)
                raise fault from None
            if result.bit_length() > 64:
                whole_number(result, "The result")
        return result

    return calculate


def _compile_number(node: Node, site: Site) -> Callable[[Scope], int]:
    render, whole = _compile_node(node, site), site.run.evaluator.whole
    what = shorten(node.written) if isinstance(node, Name) else "An operand"

    def number(scope: Scope) -> int:
        value = render(scope)
        return value if type(value) is int else whole(value, what)

    return number


def _compile_name(name: Name, site: Site) -> Render:
    variable, evaluator = site.variables.get(name.head), site.run.evaluator
    if variable is None and name.head not in site.run.parameters:
        raise _not_a_variable(name.head, site)
    if name.fact:
        return _compile_fact(name, site)
    if variable is None:
        return lambda _: _follow(site.run.parameters.value(name.head), name, 0, site)
    slot = variable.slot
    if variable.is_let:
        return lambda scope: _follow(scope[slot].get(), name, 0, site)
    is_raw = slot == site.raw_slot

    def whole_item(scope: Scope) -> Json:
        item = scope[slot]
        if item.defaults is None or is_raw or not is_record(item.value):
            return item.value
        return item.value | {field: cell.get() for field, cell in item.defaults.items() if field not in item.value}

    def field(scope: Scope) -> Json:
        item, first = scope[slot], name.fields[0]
        if item.defaults and first in item.defaults and not _has_field(item.value, first, evaluator):
            return _follow(item.defaults[first].get(), name, 1, site)
        return _follow(item.value, name, 0, site, item.defaults or ())

    if name.fields:
        return field
    return whole_item if variable.has_defaults else lambda scope: scope[slot].value


def _compile_fact(name: Name, site: Site) -> Render:
    variable, written = site.variables.get(name.head), shorten(name.written)
    if variable is None or variable.is_let:
        raise Fault(f"{written} needs a loop's own variable before the ::.", "Use Each, or the name given with As.")
    slot = variable.slot
    if name.fact == "LogicalId":
        if not (site.loop and site.in_body and slot < site.loop.slots):
            raise Fault(
                f"{written} exists only in the body of a looped resource, output or condition, for its own variable.",
                f"Use {name.head}::Key.",
            )
        return lambda scope: scope[0].name
    if name.fact not in _FACTS:
        raise Fault(f"{written} does not exist.", f"Use {', '.join(_FACT_NAMES)}.", (str(name.fact), _FACT_NAMES))
    fact = Item.key_so_far if name.fact == "Key" and slot == site.raw_slot else _FACTS[name.fact]
    return lambda scope: fact(scope[slot])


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
        if (target := ref_name(value)) and target not in site.run.parameters and "::" not in target:
            return {"Fn::GetAtt": [target, ".".join(name.fields[depth:])]}
        value = site.run.evaluator.value(value)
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
    return Fault(f"{what} has no field {shorten(field)}.", f"It has: {show_all(present)}. {fix}", (field, present))
