"""Compiles `Fn::If` and the functions that conditions are made of."""

import re
from collections.abc import Callable
from functools import partial

from ...core.diagnostics import Fault, show
from ...core.limits import MOST_OPERANDS
from ...core.values import (
    NO_VALUE,
    OMITTED,
    Json,
    Spread,
    function_name,
    no_value,
    ref_name,
    standalone,
)
from .. import charges
from ..context import Place, Role, Site
from ..planner.slips import refuse_compared_names
from ..scope import Render, Scope, constant
from .containers import Child, arguments, call, child, compile_call
from .targets import MissingCondition

_CONDITION_NAME = re.compile(r"[\w&]+")
_NEARLY_TRUTH = ("true", "false", "yes", "no", "0", "1")
_TRUTH = {"true": True, "false": False}


def compile_if(argument: Json, site: Site) -> Render | None:
    if not (isinstance(argument, list) and len(argument) == 3):
        return compile_call("Fn::If", argument, site)
    written_test, then, otherwise = argument
    test_site = site.at("Fn::If", 0, role=Role.CONDITION).with_mode(eager=site.mode.in_loop, counted=site.mode.in_loop)
    test_render = test_site.with_mode(is_charged=False).compile(written_test)
    test = test_render or constant(written_test)
    may_decide = _may_decide(written_test, test_render is not None, site)
    if site.mode.in_loop and not may_decide:
        _check_name(written_test, site)
    branches = [child(argument[index], _branch_site(index, test, may_decide, site)) for index in (1, 2)]
    both = arguments([then, otherwise], branches)
    if not (may_decide or test_render or both):
        return None
    decide = test_site.reading(partial(_tested, test, test_site), lambda value: _decided(value, site))
    chosen: dict[bool, Render] = {}
    if may_decide:
        decide = charges.decision(decide, written_test, site)
        chosen[True] = charges.skipping(_chosen(then, branches[0]), [written_test, otherwise], site)
        chosen[False] = charges.skipping(_chosen(otherwise, branches[1]), [written_test, then], site)
    try_deciding = site.parameters.for_deciding(decide)

    def render(scope: Scope) -> Json:
        outcome = try_deciding(scope)
        if outcome is OMITTED:
            return no_value()
        if may_decide and isinstance(outcome, str):
            outcome = _TRUTH.get(outcome, outcome)
        if may_decide and isinstance(outcome, bool):
            return chosen[outcome](scope)
        if site.parameters.withheld:
            outcome = decide(scope)  # The test stays in the result, so it may hold nothing that is withheld.
        values = both(scope) if both else [then, otherwise]
        if site.place is Place.ITEM and any(isinstance(value, Spread) for value in values):
            raise Fault(
                "A list cannot be spliced through an Fn::If that CloudFormation decides.",
                "Put the Fn::If inside the loop, use Where, or make the Fn::If choose the whole list.",
            )
        return {"Fn::If": [outcome, *map(standalone, values)]}

    return render


def _may_decide(test: Json, is_computed: bool, site: Site) -> bool:
    """Whether the macro may pick the branch. `is_computed` says that it has work to do in the test."""
    if site.mode.eager:
        return True
    if site.mode.in_loop:
        return is_computed or not _is_name(test)
    # Outside loops, a test that the macro has computed a part of is none that CloudFormation would take.
    return is_computed and function_name(test) is not None and not site.awaits_foreign_loop(test)


def _branch_site(index: int, test: Render, may_decide: bool, site: Site) -> Site:
    branch = site.at("Fn::If", index, role=site.role, place=site.place)._replace(around=site.around)
    guards = (*site.owner.guards, (test, index == 1))
    return branch.with_mode(deferred=site.mode.deferred or may_decide).with_owner(guards=guards)


def _chosen(node: Json, branch: Child) -> Render:
    """Renders the branch that the macro has picked. `AWS::NoValue` there removes the key or item."""
    render = arguments([node], [branch]) or constant([node])

    def chosen(scope: Scope) -> Json:
        (value,) = render(scope)
        return OMITTED if ref_name(value) == NO_VALUE else value

    return chosen


def _is_name(test: Json) -> bool:
    return isinstance(test, str) and test not in _TRUTH


def _tested(test: Render, site: Site, scope: Scope) -> Json:
    """The first argument, or `OMITTED` if it names a missing condition where that does not matter."""
    try:
        value = test(scope)
    except MissingCondition:
        if site.is_switched_off(scope):
            return OMITTED
        raise
    if isinstance(value, list) or value is OMITTED:
        raise Fault("Fn::If takes one condition.", "Name one, or combine several with Fn::Or or Fn::And.")
    return value


def _decided(test: Json, site: Site) -> Json:
    """A boolean if the `Fn::If` is decided now, else its first argument."""
    evaluator = site.evaluator
    if test is OMITTED:
        return test
    if site.mode.in_loop:
        test = evaluator.value(test)
        if not _is_name(test):
            return evaluator.holds(test)
        _check_name(test, site)
        is_ours = site.mode.eager
    else:
        is_ours = function_name(test) is not None and not site.awaits_foreign_loop(test)
    outcome = evaluator.decide(test) if is_ours else None
    return test if outcome is None else outcome


def _check_name(test: str, site: Site) -> None:
    is_slip = not _CONDITION_NAME.fullmatch(test) or test in site.variables or test.lower() in _NEARLY_TRUTH
    if is_slip and not site.bindings.foreign and test not in site.context.conditions.entries:
        raise Fault(
            f"Fn::If is given {show(test)}, which is neither true, false nor a condition's name.",
            "Write !Ref before a variable or expression, or compare with Fn::Equals.",
        )


def compile_named(argument: Json, site: Site) -> Render | None:
    """`Condition: Name` as a function."""
    render = site.compile(argument)

    def as_operands(value: Json) -> Json:
        return Spread(map(operand, value)) if isinstance(value, Spread) else operand(value)

    return render and (lambda scope: as_operands(render(scope)))


def compile_junction(name: str, argument: Json, site: Site) -> Render | None:
    render = site.at(name, role=Role.CONDITION).compile(argument)
    if render is None:
        return None

    def combine(scope: Scope) -> Json:
        value = render(scope)
        if not isinstance(value, list):
            return {name: standalone(value)}
        operands = [operand(item) for item in value]
        while len(operands) > 1:
            groups = [operands[start : start + MOST_OPERANDS] for start in range(0, len(operands), MOST_OPERANDS)]
            operands = [{name: group} if len(group) > 1 else group[0] for group in groups]
        return operands[0] if operands else operand(name == "Fn::And")

    return combine if site.mode.eager else charges.value(combine, site)  # In an option, it is decided and thrown away.


def compile_not(argument: Json, site: Site) -> Render | None:
    if not (isinstance(argument, list) and len(argument) == 1):
        return compile_call("Fn::Not", argument, site)
    render = arguments(argument, [child(argument[0], site.at("Fn::Not", 0, role=Role.CONDITION))])
    return render and (lambda scope: {"Fn::Not": [operand(render(scope)[0])]})


def compile_equals(argument: Json, site: Site) -> Render | None:
    if not isinstance(argument, list):
        return compile_call("Fn::Equals", argument, site)
    children = [child(node, site.at("Fn::Equals", index)) for index, node in enumerate(argument)]
    refuse_compared_names("Fn::Equals", argument, site)
    return call("Fn::Equals", argument, children)


def compile_contains(argument: Json, site: Site) -> Render | None:
    """CloudFormation has `Fn::Contains` only in Rules, so as a condition it is decided now."""
    is_ours = site.mode.eager or (
        site.role is Role.CONDITION and (site.mode.in_loop or not site.awaits_foreign_loop(argument))
    )
    if not (isinstance(argument, list) and is_ours):
        return compile_call("Fn::Contains", argument, site)
    read = site.with_mode(is_charged=False)
    children = [
        child(node, read.at("Fn::Contains", index, place=Place.CONSUMED)) for index, node in enumerate(argument)
    ]
    refuse_compared_names("Fn::Contains", argument, site)
    operands = arguments(argument, children)
    # Not through `call`, which would turn pieces of text into a plain list.
    render: Render | None = (lambda scope: {"Fn::Contains": operands(scope)}) if operands else None
    if site.mode.eager:
        return render
    test = render or constant({"Fn::Contains": argument})
    holds = site.parameters.for_deciding(site.reading(test, site.evaluator.holds))
    return charges.skipping(charges.computation(holds, argument, site), argument, site)


def compile_body(node: Json, site: Site) -> Render | None:
    """The whole of a condition."""
    render = site.compile(node)
    return site.reading(render or constant(node), operand) if render or site.mode.in_loop else None


def operand(value: Json) -> Json:
    """A condition in the form that CloudFormation takes."""
    value = _TRUTH.get(value, value) if isinstance(value, str) else value
    if isinstance(value, bool):
        return {"Fn::Equals": ["true", "true" if value else "false"]}
    if isinstance(value, Spread):
        raise Fault("One condition is needed here, not a list.", "Combine them with Fn::Or or Fn::And.")
    return {"Condition": value} if isinstance(value, str) else standalone(value)


CONDITION_FUNCTIONS: dict[str, Callable[[Json, Site], Render | None]] = {
    "Fn::If": compile_if,
    "Fn::And": partial(compile_junction, "Fn::And"),
    "Fn::Or": partial(compile_junction, "Fn::Or"),
    "Fn::Not": compile_not,
    "Fn::Equals": compile_equals,
    "Fn::Contains": compile_contains,
}
