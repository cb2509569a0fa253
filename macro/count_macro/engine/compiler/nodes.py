"""The one dispatch on a node. The other modules reach it through `Site.compile`."""

from collections.abc import Callable
from typing import Any

from ...core.diagnostics import Fault
from ...core.templates import FOREIGN_LOOP
from ...core.values import Json, Spread, function_name, scalar_text
from .. import charges
from ..context import Role, Site
from ..scope import Render, Scope
from ..syntax.loops import CYCLE
from .conditions import CONDITION_FUNCTIONS, compile_named
from .containers import compile_call, compile_list, compile_mapping, failing, wrapping
from .functions import compile_cycle, compile_find_in_map, compile_join, compile_length, compile_select, is_cycle
from .inner_loops import compile_list_loop, read_inner_loop
from .references import NAMING_ROLES, compile_bare, compile_get_att, compile_ref, naming
from .strings import compile_text
from .sub import compile_sub

_Compiler = Callable[[Json, Site], Render | None]
_FUNCTIONS: dict[str, _Compiler] = {
    "Ref": compile_ref,
    "Fn::GetAtt": compile_get_att,
    "Fn::Sub": compile_sub,
    "Fn::Join": compile_join,
    "Fn::Select": compile_select,
    "Fn::Length": compile_length,
    "Fn::FindInMap": compile_find_in_map,
    # A list here is the data itself, not arguments, so it splices.
    "Fn::ToJsonString": lambda data, site: wrapping("Fn::ToJsonString", site.at("Fn::ToJsonString").compile(data)),
}
_GIVE_FIELDS = ("Ref", "Fn::GetAtt", "Fn::Sub")
_BRING_VALUES = ("Ref", "Fn::GetAtt", "Fn::Length")
_TAKE_TEXT = ("Fn::Base64", "Fn::Split")


def compile_node(node: Json, site: Site) -> Render | None:
    render, trace = _compile(node, site), site.context.trace
    if render is None or trace is None:
        return render
    context = site.context
    gives_field = not site.mode.counted and (isinstance(node, str) or function_name(node) in _GIVE_FIELDS)

    def traced(scope: Scope) -> Json:
        if not gives_field:
            return trace.note_made(render(scope), site.path)
        context.last_field = None
        value = trace.note_made(render(scope), site.path)
        return trace.from_field(value, *context.last_field) if context.last_field else value

    return traced


def _compile(node: Json, site: Site) -> Render | None:
    try:
        if isinstance(node, str):
            if site.role not in NAMING_ROLES:
                return compile_text(node, site)
            names = compile_bare(node, site)
            return names and charges.value(names, site)
        if isinstance(node, list):
            return compile_list(node, site)
        if not isinstance(node, dict):
            return None
        if loop := read_inner_loop(node, None, site):
            render: Render | None = compile_list_loop(loop)
        elif len(node) == 1:
            render = _compile_single(node, site)
        else:
            return compile_mapping(node, site)
    except Fault as fault:
        return failing(fault, site)
    if render and site.role is Role.TEXT and "Fn::Sub" not in node:
        render = _as_text(render, site)
    if render and _brings_values(node, site):
        render = charges.value(render, site)
    return render


def _brings_values(node: dict[Any, Json], site: Site) -> bool:
    """Whether a function may give what is written elsewhere. The others give their arguments, or less."""
    key = str(next(iter(node)))
    if len(node) > 1 or key in CONDITION_FUNCTIONS:
        return False
    return key in _BRING_VALUES or key.endswith(CYCLE) or site.role in NAMING_ROLES


def _compile_single(node: dict[Any, Json], site: Site) -> Render | None:
    ((key, argument),) = node.items()
    # What these two give is a condition or a branch, never a name that is yet to be resolved.
    if key in CONDITION_FUNCTIONS:
        return CONDITION_FUNCTIONS[key](argument, site)
    if key == "Condition" and site.role is Role.CONDITION:
        return compile_named(argument, site)
    if key in _FUNCTIONS:
        render = _FUNCTIONS[key](argument, site)
    elif str(key).endswith(CYCLE) and is_cycle(key, site):
        render = compile_cycle(key, argument, site)
    elif function_name(node) and not key.startswith(FOREIGN_LOOP):
        render = compile_call(key, argument, site, Role.TEXT if key in _TAKE_TEXT else Role.VALUE)
    else:
        return compile_mapping(node, site)
    return naming(render, site) if render and site.role in NAMING_ROLES else render


def _as_text(render: Render, site: Site) -> Render:
    def text(value: Json) -> Json:
        site.context.check_spelling(value)
        return scalar_text(value) if isinstance(value, int | float) else value

    def as_text(scope: Scope) -> Json:
        value = render(scope)
        return Spread(map(text, value)) if type(value) is Spread else text(value)

    return as_text
