"""Compiles the loops below an entry: those that make list items, and those that make entries of a mapping."""

from typing import NamedTuple

from ...core.diagnostics import Fault
from ...core.values import Json, placed, ref_name, spliced
from .. import charges
from ..context import Place, Role, Site
from ..planner.levels import Loop
from ..scope import Entries, Render, Scope, constant
from ..syntax.loops import is_inner_loop, read_levels, refuse_near_loop, refuse_stray_options, split_body, uses_variable
from .strings import compile_text


class InnerLoop(NamedTuple):
    """A loop below an entry, and the mapping that holds its `ForEach` and its body."""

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
    levels = read_levels((*site.path, "ForEach"), "ForEach", node["ForEach"], None, report)
    return InnerLoop(Loop([key, node], levels, site), node)


def compile_list_loop(inner: InnerLoop) -> Render:
    run = _compile_run(inner, None)
    return lambda scope: spliced(run(scope))


def compile_entry_loop(key: str, inner: InnerLoop) -> Entries | None:
    """None unless the key uses one of the loop's own variables."""
    return _compile_run(inner, key) if uses_variable(key, inner.loop.variables) else None


def _compile_run(inner: InnerLoop, key: str | None) -> Render:
    """Renders to a list with a value for each item, or with a key and a value if a `key` is given."""
    loop, node = inner
    body, steps = split_body(node, "ForEach")
    place = Place.ITEM if key is None else Place.WHOLE
    site = loop.site.at(*steps, role=loop.site.role, place=place).with_mode(is_charged=True)
    name = None
    if key is not None:
        name = compile_text(key, loop.site._replace(role=Role.KEY)) or constant(key)
    value = site.compile(body) or constant(placed(body) if ref_name(body) else body)
    loop.compile()
    site.context.inner_loops += 1
    if name:
        render_item = charges.item(loop.with_lets(lambda scope: (name(scope), value(scope))), [key, body], site)
    else:
        render_item = charges.item(loop.with_lets(value), body, site)

    def run(outer: Scope) -> list[Json]:
        values, failure = [], None
        for scope in loop.scopes(outer):
            try:
                values.append(render_item(scope))
            except Fault as fault:
                failure = site.report(fault, scope)
                if site.context.report.is_saturated:
                    break
        if failure:
            raise failure
        return values

    return charges.skipping(run, node, loop.site)
