"""Compiles the functions that work on lists, and those that take only text."""

from ...core.diagnostics import Fault, Unknown, shorten
from ...core.evaluator import out_of_range
from ...core.templates import holds_key
from ...core.values import Json, Spread, is_blank, is_record, placed, standalone
from .. import charges
from ..context import Place, Role, Site
from ..planner.items import Entry, compile_source
from ..planner.slips import is_surely_variable
from ..scope import Render, Scope
from ..syntax.loops import CYCLE, DEFAULT_VARIABLE, KINDS
from ..syntax.selectors import Form
from .containers import Child, arguments, call, child, compile_call, compile_list, wrapping
from .references import output
from .script_names import joined_surroundings
from .targets import missing
from .variables import no_position


def _is_pair(argument: Json) -> bool:
    return isinstance(argument, list) and len(argument) == 2


def compile_join(argument: Json, site: Site) -> Render | None:
    if not _is_pair(argument):
        return compile_call("Fn::Join", argument, site)
    delimiter, items = argument
    items_site = site.at("Fn::Join", 1, role=Role.TEXT)
    if isinstance(delimiter, str) and isinstance(items, list):
        around = joined_surroundings(delimiter, items, site)
        second: Child = compile_list(items, items_site, around), items_site
    else:
        second = child(items, items_site)
    return call("Fn::Join", argument, [child(delimiter, site.at("Fn::Join", 0, role=Role.TEXT)), second])


def compile_select(argument: Json, site: Site) -> Render | None:
    if not _is_pair(argument):
        return compile_call("Fn::Select", argument, site)
    items_site = site.at("Fn::Select", 1, place=Place.CONSUMED).with_mode(counted=True)
    index_child, items_child = child(argument[0], site.at("Fn::Select", 0)), child(argument[1], items_site)
    render = arguments(argument, [index_child, items_child])
    if render is None:
        return None

    def select(scope: Scope) -> Json:
        position, items = render(scope)
        try:
            if isinstance(items, Spread):
                index = site.evaluator.index(position)
                kept = site.evaluator.without_absent(items)
                if not 0 <= index < len(kept):
                    return missing(out_of_range(index, kept), Form.REF, site, scope)
                return placed(kept[index])
        except Unknown:
            pass  # CloudFormation selects.
        return {"Fn::Select": [standalone(position), standalone(items)]}

    is_written_out = items_child[0] is None
    return select if is_written_out else charges.value(select, site)


def compile_length(argument: Json, site: Site) -> Render | None:
    render = site.at("Fn::Length", place=Place.CONSUMED).with_mode(counted=True).compile(argument)
    if render is None:
        return None

    def length(scope: Scope) -> Json:
        items = render(scope)
        if not isinstance(items, Spread):
            return {"Fn::Length": standalone(items)}
        return site.evaluator.length(items)

    return length


def compile_find_in_map(argument: Json, site: Site) -> Render | None:
    """With a `DefaultValue`, a key that has lost its `!Ref` would give every copy the default."""
    if not isinstance(argument, list):
        return compile_call("Fn::FindInMap", argument, site, Role.TEXT)
    for key in argument:
        is_bare = isinstance(key, str) and is_surely_variable(key, site)
        if is_bare and not holds_key(site.evaluator.mappings, key):
            raise Fault(f"Fn::FindInMap looks for the word {shorten(key)} itself.", f"Write !Ref {shorten(key)}.")
    children = [_map_argument(node, site.at("Fn::FindInMap", index)) for index, node in enumerate(argument)]
    return call("Fn::FindInMap", argument, children)


def _map_argument(node: Json, site: Site) -> Child:
    """`DefaultValue` is an argument and no property, so it stays when its value is `AWS::NoValue`."""
    if isinstance(node, dict) and list(node) == ["DefaultValue"]:
        return wrapping("DefaultValue", site.at("DefaultValue").compile(node["DefaultValue"])), site
    return child(node, site.at(role=Role.TEXT))


def is_cycle(key: str, site: Site) -> bool:
    return (site.mode.in_loop and not key.startswith("Fn::")) or key == DEFAULT_VARIABLE + CYCLE


def compile_cycle(key: str, argument: Json, site: Site) -> Render:
    name = key.removesuffix(CYCLE)
    variable = site.variables.get(name)
    if variable is None or variable.is_let:
        own = [level.variable for level in site.levels]
        fix = f"In scope: {shorten(', '.join(own))}." if own else "Add Count or ForEach."
        raise Fault(f"{shorten(key)} needs a loop's variable named {shorten(name)}.", fix, (name, own))
    if not variable.has_position:
        raise no_position(shorten(key))
    if is_record(argument) and not argument.keys().isdisjoint(KINDS):
        raise Fault(f"{key} does not take the long form.", "Give it the list itself.")
    source = compile_source(argument, site.at(key), _turns)

    def pick(scope: Scope) -> Json:
        turns = source(scope)
        if not turns:
            raise Fault(f"{key} has no items to take turns.", "Give it at least one.")
        return turns[scope[variable.slot].index % len(turns)]

    return charges.skipping(output(pick, site), argument, site)


def _turns(entries: list[Entry]) -> list[Json]:
    return [value for _, value in entries if not is_blank(value)]
