"""Computes a parsed expression: its operators and its filters. This is where they are charged to the budget."""

import operator
import re
from collections.abc import Callable

from ...core.diagnostics import Fault, shorten, show
from ...core.limits import Cost
from ...core.values import NUMBER, Json, Pieces, is_nothing, json_size, whole_number, without_trailing_blanks
from ..context import Site
from ..scope import Render, Scope, constant
from ..syntax.expressions import COMPARISONS, Call, Choice, Filtered, Junction, Literal, Name, Negation, Node, Operation
from .filters import DEFAULT, Missing, Pace, filter_of, read_argument
from .variables import compile_name

_Step = Callable[[Json, Scope], Json]  # Takes the value so far through one filter.
_FALSE_TEXT = re.compile(r"|false|-?0+(\.0+)?")  # A parameter's value arrives as text.
_NEARLY_FALSE = ("false", "no", "off")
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


def compile_value(node: Node, site: Site) -> Render:
    match node:
        case Literal():
            return constant(node.value)
        case Name():
            return compile_name(node, site)
        case Filtered():
            return _compile_filtered(node, site)
        case Junction():
            return _compile_junction(node, site)
        case Negation():
            holds = _compile_test(node.operand, site)
            return lambda scope: not holds(scope)
        case Choice():
            test = _compile_test(node.test, site)
            then, otherwise = compile_value(node.then, site), compile_value(node.otherwise, site)
            return lambda scope: then(scope) if test(scope) else otherwise(scope)
    return _compile_operation(node, site)


def _compile_junction(node: Junction, site: Site) -> Render:
    """As in Python, it gives the operand that decides, and computes none after that."""
    *tested, last = (compile_value(operand, site) for operand in node.operands)
    deciding = node.word == "or"

    def junction(scope: Scope) -> Json:
        for operand in tested:
            value = operand(scope)
            if _is_true(value, site) == deciding:
                return value
        return last(scope)

    return junction


def _compile_test(node: Node, site: Site) -> Callable[[Scope], bool]:
    render = compile_value(node, site)
    return site.parameters.for_deciding(lambda scope: _is_true(render(scope), site))


def _is_true(node: Json, site: Site) -> bool:
    site.context.budget.work(Cost.OPERATION)
    value = site.evaluator.value(node)
    if isinstance(value, dict) and len(value) == 1 and isinstance(value.get("Condition"), str):
        return site.evaluator.holds(value)
    if isinstance(value, Pieces):
        return bool(without_trailing_blanks(value))
    if not isinstance(value, str):
        return bool(value) and not is_nothing(value)
    if value != "false" and len(value) <= len("false") and value.lower() in _NEARLY_FALSE:
        raise Fault(f"The text {show(value)} would count as true.", "Write false, or compare the text with ==.")
    return not _FALSE_TEXT.fullmatch(site.evaluator.text(value))


def _compile_operation(node: Operation, site: Site) -> Render:
    sign, second = node.rest[0]
    if sign in ("==", "!="):
        left = compile_value(node.first, site)
        right = compile_value(second, site)
        text = site.evaluator.text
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
    if isinstance(node, Literal) and isinstance(node.value, str) and not NUMBER.fullmatch(node.value.strip()):
        fix = 'To join texts, use placeholders: "${Each}.example.com".'
        raise Fault(f"An operand must be a whole number, not {show(node.value)}.", fix)
    what = shorten(node.written) if isinstance(node, Name) else "An operand"

    def number(scope: Scope) -> int:
        value = render(scope)
        return value if type(value) is int else whole(value, what)

    return number


def _compile_filtered(node: Filtered, site: Site) -> Render:
    render = compile_value(node.first, site)
    steps: list[_Step] = []
    for call in node.calls:
        row = filter_of(call)
        if call.filter == DEFAULT:
            render = _or_default(_chain(render, steps, site), compile_value(call.arguments[0], site), site)
            steps = []
            continue
        steps.append(_compile_call(call, site))
        if row.decides:  # Up to here, what a snippet withholds may be read.
            render = site.parameters.for_deciding(_chain(render, steps, site))
            steps = []
    return _chain(render, steps, site)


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

    return filtered if steps else first


def _or_default(render: Render, default: Render, site: Site) -> Render:
    def or_default(scope: Scope) -> Json:
        try:
            value = render(scope)
        except Missing:
            site.context.budget.work(Cost.MISSING_FIELD)
            value = None
        return default(scope) if is_nothing(value) else value

    return or_default


def _compile_call(call: Call, site: Site) -> _Step:
    """Applies one filter, and charges for it."""
    row, budget = filter_of(call), site.context.budget
    renders = [compile_value(node, site) for node in call.arguments]
    for kind, node in zip(row.arguments, call.arguments, strict=True):
        if isinstance(node, Literal):
            read_argument(call.filter, kind, node.value, site)  # A fault shows even where there is no copy.

    def read_arguments(scope: Scope) -> list[Json]:
        try:
            values = [render(scope) for render in renders]
        except Missing as missing:  # A later `default` stands in for the filtered value, not for an argument.
            fault = Fault(missing.cause, missing.fix, missing.near)
            fault.find_row = missing.find_row
            raise fault from None
        return [read_argument(call.filter, *pair, site) for pair in zip(row.arguments, values, strict=True)]

    def step(value: Json, scope: Scope) -> Json:
        arguments = read_arguments(scope) if renders else []
        if not (row.takes_any or row.decides):
            site.context.check_spelling(value)
        if not row.takes_any:
            value = site.evaluator.text(value)
        budget.work(Cost.FILTER + _steps_for(value, arguments, row.pace))
        if row.size:
            budget.spend(row.size(value, *arguments))
        if row.takes_any:
            return row.apply(site, value, *arguments)
        if row.pace is Pace.COPYING:
            budget.spend(len(value))
        return row.apply(value, *arguments)

    return step


def _steps_for(value: Json, arguments: list[Json], pace: Pace) -> int:
    if pace is Pace.ADDRESS:
        return Cost.ADDRESS
    if pace is not Pace.BY_LETTER:
        return len(value) // Cost.CHARACTERS_PER_STEP if isinstance(value, str) else 0
    if isinstance(value, str) and not any(isinstance(argument, dict | list) for argument in arguments):
        return len(value) // Cost.LETTERS_PER_STEP
    return json_size([value, *arguments]) // Cost.DATA_BYTES_PER_STEP
