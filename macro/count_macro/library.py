"""The library's entry point."""

from collections.abc import Mapping

from .engine import on_demand
from .engine.limits import DEFAULT_LIMITS, Limits
from .engine.values import Json


def expand(
    template: Mapping[str, Json],
    parameters: Mapping[str, Json] | None = None,
    *,
    region: str | None = None,
    account_id: str | None = None,
    macro_name: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
) -> dict[str, Json]:
    """Returns the template with its loops expanded and the macro gone from `Transform`, or raises `ExpansionError`.

    The input is not changed. The result shares the parts that stay the same with it, and between copies.
    """
    values = {**(parameters or {}), **({"AWS::Region": region} if region else {})}
    values |= {"AWS::AccountId": account_id} if account_id else {}
    expansion = on_demand.transforms.apply_macros(template, values, macro_name=macro_name, limits=limits)
    result: dict[str, Json] = expansion.template
    return result
