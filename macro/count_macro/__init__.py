"""Count and ForEach for CloudFormation. What this module exports is public, and so is `handler.handler`."""

from collections.abc import Mapping

from .core.diagnostics import Diagnostic, ExpansionError
from .core.limits import DEFAULT_LIMITS, Limits, too_deep
from .core.values import Json, as_builtin
from .engine.expansion import apply_macros
from .engine.pins import with_rule

__all__ = ["Diagnostic", "ExpansionError", "Limits", "expand"]


def expand(
    template: Mapping[str, Json],
    parameters: Mapping[str, Json] | None = None,
    *,
    region: str | None = None,
    account_id: str | None = None,
    macro_name: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
    pin: bool = False,
) -> dict[str, Json]:
    """Returns the template with its loops expanded and the macro gone from `Transform`, or raises `ExpansionError`.

    The input is not changed. The result shares the parts that stay the same with it, and between copies.
    `pin` adds the rule that refuses other parameter values, which a result that will be deployed needs.
    """
    values = {**(parameters or {}), **({"AWS::Region": region} if region else {})}
    values |= {"AWS::AccountId": account_id} if account_id else {}
    try:
        template, values = as_builtin(template), as_builtin(values)
    except RecursionError:
        fault = too_deep(limits.depth)
        raise ExpansionError([Diagnostic((), fault.cause, fault.fix)]) from None
    expansion = apply_macros(template, values, macro_name=macro_name, limits=limits)
    result: dict[str, Json] = expansion.template
    if pin:
        result = with_rule(result, expansion.values_used, values, limits.template_bytes)
    return result
