"""Compiles the loops below an entry: those that make list items, and those that make entries of a mapping."""

from collections.abc import Callable
from typing import NamedTuple

from ...core.diagnostics import Fault
from ...core.values import Json, json_size, placed, ref_name, spliced
from ..context import Place, Role, Site
from ..planner.levels import Loop, compute_lets
from ..scope import Entries, Render, Scope, constant
from ..syntax.loops import is_inner_loop, read_levels, refuse_near_loop, refuse_stray_options, split_body, uses_variable
from .strings import compile_text


class InnerLoop(NamedTuple):
    loop: Loop
    node: dict[str, Json]


def read_inner_loop(node: Json, key: str | None, site: Site) -> InnerLoop | None:
    """None if the node is data. `key` is the node's, where that could use the loop's variable."""
    if not (isinstance(node, dict) and "ForEach" in node):
        return None
    report = site.context.report
    if not is_inner_loop(node, key):
        refuse_near_loop(node, site.path, report)
        return None
    refuse_stray_options(node, site.path, report, is_entry=False)
    return InnerLoop(Loop([key, node], read_levels((*site.path, "ForEach"), node["ForEach"], None, report), site), node)


def compile_list_loop(inner: InnerLoop) -> Render:
    run = _compile_run(inner, Place.ITEM, lambda body: body)
    return lambda scope: spliced(run(scope))


def compile_entry_loop(key: str, inner: InnerLoop) -> Entries | None:
    """None unless the key uses one of the loop's own variables."""
    site = inner.loop.site
    if not uses_variable(key, inner.loop.variables):
        return None
    name, key_size = compile_text(key, site._replace(role=Role.KEY)) or constant(key), json_size(key) + 1

    def pair(body: Render) -> Render:
        def render(scope: Scope) -> Json:
            site.budget.spend(key_size)
            return name(scope), body(scope)

        return render

    return _compile_run(inner, Place.WHOLE, pair)


def _compile_run(inner: InnerLoop, place: Place, wrap: Callable[[Render], Render]) -> Callable[[Scope], list[Json]]:
    loop, node = inner
    body, steps = split_body(node, "ForEach")
    site = loop.site.at(*steps, role=loop.site.role, place=place)._replace(is_charged=True)
    render = wrap(site.compile(body) or constant(placed(body) if ref_name(body) else body))
    size, whole_size, budget = json_size(body) + 1, loop.site.size_if_charged(node), site.budget
    site.context.inner_loops += bool(loop.steps)

    def run(outer: Scope) -> list[Json]:
        budget.spare(whole_size)
        values, failure = [], None
        for scope in loop.scopes(outer):
            try:
                budget.take_item()
                budget.spend(size)
                compute_lets(loop.lets, scope)
                values.append(render(scope))
            except Fault as fault:
                failure = site.report(fault, scope)
                if site.context.report.is_saturated:
                    break
        if failure:
            raise failure
        return values

    return run
