"""Decides whether a text is an expression of the macro's, someone else's, or a slip.

Scripts, policies and other tools' templates are full of `${...}`. Whatever a release left alone must stay alone.
"""

import re

from ...core.diagnostics import AboutValue, Fault
from ...core.values import OMITTED, Json
from ..context import Site
from ..scope import Render, Scope
from ..syntax.expressions import BadSyntax, Expression, Name, heads, parse, parse_or_none
from ..syntax.loops import DEFAULT_VARIABLE
from .filters import FILTERS, Missing
from .operations import compile_value
from .variables import FACT_NAMES, is_condition, is_constant, not_a_variable

_SUSPECT = re.compile(rf"[-+*/%<>=|]|\b(?:and|or|not|if)\b|{DEFAULT_VARIABLE}|::(?:{'|'.join(FACT_NAMES)})")
_LEADING = re.compile(r"\s*(?:[(0-9'-]|(\w+))")
_AFTER_NAME = re.compile(r"\s*\|\s*(\w+)|\s+(?:[-+*/%<>=]|(?:and|or|if)\b)")


def compile_expression(text: str, site: Site, *, is_plain: bool) -> Render | None:
    """None if the text is not the macro's. Raises for a slip: text that looks like the macro's and is not.

    `is_plain` is for a placeholder outside `Fn::Sub`. Anywhere else, CloudFormation would take the text for a name.
    """
    if text in site.variables:  # As nearly all are.
        return compile_value(Name(text, (), None, text), site)
    is_shared = text.strip().partition(".")[0] in site.context.lets
    if not (is_shared or site.mode.eager or _SUSPECT.search(text) or any(name in text for name in site.variables)):
        return None
    try:
        expression = _without_constants(parse(text, site.context.limits.depth), site)
    except BadSyntax:
        if _starts_as_expression(text, site, is_plain):
            raise
        return None
    if _is_ours(expression, site, is_plain):
        value = compile_value(expression.root, site)
        is_guardable = not site.mode.eager and site.variables.keys().isdisjoint(name.head for name in expression.names)
        stand_in = "" if is_plain else OMITTED
        return _unless_switched_off(value, stand_in, site) if is_guardable else value
    if stray := _stray_name(expression, text, site, is_plain):
        raise not_a_variable(stray, site)
    return None


def compile_selector(text: str, site: Site) -> Render | None:
    """None unless the text parses and has names, all of them variables or parameters."""
    expression = parse_or_none(text)
    if expression is None or not _are_known(_without_constants(expression, site).names, site):
        return None
    return compile_value(expression.root, site)


def _without_constants(expression: Expression, site: Site) -> Expression:
    """`true` is no name: it need not be declared, and it does not make a text the macro's."""
    return expression._replace(names=tuple(name for name in expression.names if not is_constant(name, site)))


def is_claimed(text: str, site: Site) -> bool:
    """Whether `${text}` in a plain string would be replaced or refused, so that `${!text}` is an escape."""
    try:
        return compile_expression(text, site.with_mode(eager=False), is_plain=True) is not None
    except Fault:
        return True


def _unless_switched_off(value: Render, stand_in: Json, site: Site) -> Render:
    """An optional parameter is usually guarded by a condition, and blank where that is false."""

    def render(scope: Scope) -> Json:
        try:
            return value(scope)
        except Fault as fault:
            if type(fault) in (Fault, AboutValue, Missing) and site.is_switched_off(scope):
                return stand_in
            raise

    return render


def _is_ours(expression: Expression, site: Site, is_plain: bool) -> bool:
    subjects = _subjects(expression)
    if any(name.head in site.variables for name in subjects):
        return True
    if site.mode.eager and any(site.is_global(name.head) for name in subjects):
        return True
    if not is_plain and any(name.head in site.context.lets for name in subjects):
        return True  # CloudFormation will not know that name.
    others = tuple(name for name in expression.names if not (expression.has_logic and is_condition(name, site)))
    has_only_conditions = bool(expression.names) and not others
    if not (expression.computes and (has_only_conditions or _are_known(others, site))):
        return False
    if any(name.head in site.bindings.foreign for name in expression.names):
        return False
    # In plain text, `${Size-1}` may be the shell's.
    return not is_plain or any(call.filter in FILTERS for call in expression.calls)


def _subjects(expression: Expression) -> list[Name]:
    """The names outside the arguments of filters. In `${HOME | sed Each}`, Each makes nothing the macro's."""
    arguments = {id(node) for call in expression.calls for node in call.arguments}
    return [name for name in expression.names if id(name) not in arguments]


def _are_known(names: tuple[Name, ...], site: Site) -> bool:
    return bool(names) and all(name.head in site.variables or site.is_global(name.head) for name in names)


def _starts_as_expression(text: str, site: Site, is_plain: bool) -> bool:
    leading = _LEADING.match(text)
    if not leading:
        return False
    if not leading[1]:
        return not site.variables.keys().isdisjoint(heads(text))
    if leading[1] in site.context.lets and not is_plain:
        return True
    following = _AFTER_NAME.match(text, leading.end())
    if following and site.is_global(leading[1]):
        return following[1] in FILTERS or not is_plain
    return leading[1] in site.variables


def _stray_name(expression: Expression, text: str, site: Site, is_plain: bool) -> str | None:
    """The unknown name in an expression that cannot be anyone's but the macro's."""
    # No name has spaces or brackets, so CloudFormation would refuse such a reference anyway.
    is_no_name = not is_plain and expression.computes and (" " in text.strip() or text.startswith("("))
    is_filtered = any(call.filter in FILTERS for call in expression.calls)
    for name in expression.names:
        head = name.head
        if head in site.bindings.pending and (site.mode.eager or not is_plain):
            return head
        if head in site.variables or head in site.bindings.foreign or (site.is_global(head) and not name.fact):
            continue
        if expression.has_logic and is_condition(name, site):
            continue
        if head in site.context.loops and not is_plain:
            return head
        if head == DEFAULT_VARIABLE and not site.defines(head):
            return head
        if site.mode.in_loop and (name.fact in FACT_NAMES or is_no_name):
            return head
        if site.mode.in_loop and is_filtered and (site.mode.eager or not is_plain or _has_idle_variable(site)):
            return head
        if is_no_name and text.startswith("(") and site.context.resources.loops:
            return head  # It would otherwise be taken for a selector.
    return None


def _has_idle_variable(site: Site) -> bool:
    """Whether a loop names its variable with `As` and never uses it, so that all its copies would be the same."""
    return any("As" in level.source.options and not level.is_inherited and level.is_idle() for level in site.levels)
