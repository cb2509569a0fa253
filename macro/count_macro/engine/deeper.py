"""Compiles the loops below an entry: those that make list items, and those that make entries of a mapping."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from .containers import Entries
from .diagnostics import Fault, shorten
from .expressions import heads
from .loops import Loop, compute_lets
from .options import KINDS, read_levels, refuse_stray_options, split_body
from .placeholders import Token, tokenize
from .scope import Render, Scope, constant
from .site import Place, Site
from .text import compile_text
from .values import Json, encode, is_record, json_size, placed, ref_name, spliced
from .variables import DEFAULT_VARIABLE


class DeeperLoop(NamedTuple):
    loop: Loop
    node: dict[str, Json]


def is_loop(node: dict[Any, Json], key: str | None, site: Site) -> bool:
    """Whether a mapping with `ForEach` is a loop and not data, such as a state with that name."""
    source = node["ForEach"]
    options = source if is_record(source) else {}
    if "Yield" in node or any(kind in options for kind in KINDS):
        return True
    rest = [key, {name: value for name, value in node.items() if name != "ForEach"}]
    if DEFAULT_VARIABLE in encode(rest).replace('"ForEach"', "") and _uses(rest, {DEFAULT_VARIABLE}, site):
        return True
    for option in options:
        if option == "As" or str(option).title() in KINDS:
            fix = "Add In, Count or Like." if option == "As" else f"Write {str(option).title()}."
            raise site.at("ForEach").report(Fault(f"This ForEach has {shorten(option)}, but is no loop.", fix))
    return False


def _uses(node: Json, variables: Collection[str], site: Site) -> bool:
    def in_expression(text: str) -> bool:
        return any(name in variables for name in heads(text))

    def in_tokens(tokens: list[Token]) -> bool:
        placeholders = (token for token in tokens if not isinstance(token, str))
        return any(
            (not token.escaped and in_expression(token.text)) or in_tokens(token.tokens) for token in placeholders
        )

    if isinstance(node, str):
        return "${" in node and in_tokens(tokenize(node, site.run.budget))
    if isinstance(node, list):
        return any(_uses(item, variables, site) for item in node)
    if not isinstance(node, dict):
        return False
    for key, value in node.items():
        if key in ("Ref", "Fn::GetAtt", "Condition", "Fn::If"):
            name = value[0] if isinstance(value, list) and value else value
            if isinstance(name, str) and in_expression(name):
                return True
        if str(key).removesuffix("::Cycle") in variables and key not in variables:
            return True
        if _uses(key, variables, site) or _uses(value, variables, site):
            return True
    return False


def read_deeper_loop(node: dict[str, Json], site: Site) -> DeeperLoop:
    refuse_stray_options(node, site, is_entry=False)
    return DeeperLoop(Loop(read_levels("ForEach", node["ForEach"], site.at("ForEach"), None), site), node)


def compile_list_loop(deeper: DeeperLoop) -> Render:
    run = _compile_run(deeper, Place.ITEM, lambda body: body)
    return lambda scope: spliced(run(scope))


def compile_entry_loop(key: str, deeper: DeeperLoop) -> Entries | None:
    """None unless the key uses one of the loop's own variables."""
    site = deeper.loop.site
    if not _uses(key, deeper.loop.variables, site):
        return None
    name, key_size = compile_text(key, site) or constant(key), json_size(key) + 1

    def pair(body: Render) -> Render:
        def render(scope: Scope) -> Json:
            site.run.budget.spend(key_size)
            return name(scope), body(scope)

        return render

    return _compile_run(deeper, Place.WHOLE, pair)


def _compile_run(deeper: DeeperLoop, place: Place, wrap: Callable[[Render], Render]) -> Callable[[Scope], list[Json]]:
    loop, node = deeper
    body, steps = split_body(node, "ForEach")
    site = loop.site.at(*steps, role=loop.site.role, place=place)
    render = wrap(site.compile(body) or constant(placed(body) if ref_name(body) else body))
    size, whole_size, budget = json_size(body) + 1, json_size(node), site.run.budget
    site.run.deeper_loops += bool(loop.steps)

    def run(outer: Scope) -> list[Json]:
        budget.spare(whole_size)
        values, failure = [], None
        for scope in loop.scopes(outer):
            try:
                budget.spend(size)
                compute_lets(loop.lets, scope)
                values.append(render(scope))
            except Fault as fault:
                failure = site.report(fault, scope)
                if site.run.report.is_saturated:
                    break
        if failure:
            raise failure
        return values

    return run
