"""The one walk over the template. It compiles a node into a function from a scope to the node's value.

A node with nothing to change compiles to None, and every copy then shares it with the input.
"""

from collections.abc import Callable, Mapping
from typing import Any

from . import names, on_demand
from .containers import Entries, compile_call, compile_list, computed_keys, failing, fixed_keys, wrapping
from .diagnostics import Fault
from .scope import Render, constant
from .screening import is_inert
from .site import Place, Role, Site
from .text import compile_text
from .values import Json, Spread, function_name, scalar_text

FOREIGN_LOOP = "Fn::ForEach::"
_Compiler = Callable[[Json, Site], Render | None]
# Lambdas, so that a module is imported only when a template has one of its functions.
_FUNCTIONS: dict[str, _Compiler] = {
    "Ref": names.compile_ref,
    "Fn::GetAtt": names.compile_get_att,
    "Fn::Sub": lambda argument, site: on_demand.substitution.compile_sub(argument, site),
    "Fn::Join": lambda argument, site: on_demand.functions.compile_join(argument, site),
    "Fn::Select": lambda argument, site: on_demand.functions.compile_select(argument, site),
    "Fn::Length": lambda argument, site: on_demand.functions.compile_length(argument, site),
    # A list here is the data itself, not arguments, so it splices.
    "Fn::ToJsonString": lambda data, site: wrapping("Fn::ToJsonString", site.at("Fn::ToJsonString").compile(data)),
}
_TAKE_TEXT = ("Fn::FindInMap", "Fn::Base64", "Fn::Split")
# What these give is a condition or one of their branches, never a name that is yet to be resolved.
_CONDITION_FUNCTIONS = ("Fn::If", "Fn::And", "Fn::Or", "Fn::Not", "Fn::Equals", "Fn::Contains")


def compile_node(node: Json, site: Site) -> Render | None:
    try:
        if isinstance(node, str):
            return names.compile_bare(node, site) if site.role in names.NAMING_ROLES else compile_text(node, site)
        if isinstance(node, list):
            return compile_list(node, site)
        if not isinstance(node, dict):
            return None
        if "ForEach" in node and on_demand.deeper.is_loop(node, None, site):
            render: Render | None = on_demand.deeper.compile_list_loop(on_demand.deeper.read_deeper_loop(node, site))
        elif len(node) == 1:
            render = _compile_single(node, site)
        else:
            return compile_mapping(node, site)
    except Fault as fault:
        return failing(fault, site)
    return _as_text(render) if render and site.role is Role.TEXT and "Fn::Sub" not in node else render


def _compile_single(node: dict[Any, Json], site: Site) -> Render | None:
    ((key, argument),) = node.items()
    if key in _CONDITION_FUNCTIONS or (key == "Condition" and site.role is Role.CONDITION):
        return on_demand.conditions.COMPILERS[key](argument, site)
    if key in _FUNCTIONS:
        render = _FUNCTIONS[key](argument, site)
    elif str(key).endswith("::Cycle") and on_demand.functions.is_cycle(key, site):
        render = on_demand.functions.compile_cycle(key, argument, site)
    elif function_name(node) and not key.startswith(FOREIGN_LOOP):
        render = compile_call(key, argument, site, Role.TEXT if key in _TAKE_TEXT else Role.VALUE)
    else:
        return compile_mapping(node, site)
    return names.naming(render, site) if render and site.role in names.NAMING_ROLES else render


def compile_mapping(
    node: dict[Any, Json], site: Site, compiled: Mapping[str, Render | None] = {}, role: Role = Role.VALUE
) -> Render | None:
    """`compiled` holds the values that the caller has compiled itself, and `role` is that of the others."""
    values: list[tuple[Any, Render, Site]] = []
    keyed: dict[Any, Entries] = {}
    for key, value in node.items():
        key_may_change = isinstance(key, str) and ("${" in key or "%d" in key or "::" in key)
        if not (key_may_change or key in compiled) and is_inert(value, site):
            continue
        value_site = site.at(key, role=role)
        if key_may_change and (entries := _compile_keyed(key, value, value_site)):
            keyed[key] = entries
        elif render := compiled[key] if key in compiled else _compile_value(key, value, value_site):
            values.append((key, render, value_site))
    if not keyed:
        return fixed_keys(node, values)
    renders = {key: render for key, render, _ in values}
    return computed_keys(
        [
            (keyed.get(key) or _pair(constant(key), renders.get(key) or constant(node[key])), site.at(key))
            for key in node
        ],
        site,
    )


def _compile_value(key: Any, value: Json, site: Site) -> Render | None:
    if isinstance(key, str) and key.startswith(FOREIGN_LOOP):
        return on_demand.functions.compile_foreign_loop(value, site, compile_node)
    return compile_node(value, site)


def _compile_keyed(key: str, value: Json, site: Site) -> Entries | None:
    """An entry whose key has a placeholder; None if the key stays as it is."""
    try:
        on_demand.functions.refuse_stray_cycle(key, site)
        if (
            "${" in key
            and isinstance(value, dict)
            and "ForEach" in value
            and on_demand.deeper.is_loop(value, key, site)
        ):
            loop = on_demand.deeper.read_deeper_loop(value, site)
            if entries := on_demand.deeper.compile_entry_loop(key, loop):
                return entries
        key_render = compile_text(key, site._replace(place=Place.WHOLE))
    except Fault as fault:
        return failing(fault, site)
    return key_render and _pair(key_render, _compile_value(key, value, site) or constant(value))


def _pair(key: Render, value: Render) -> Entries:
    return lambda scope: [(key(scope), value(scope))]


def _as_text(render: Render) -> Render:
    def text(value: Json) -> Json:
        return scalar_text(value) if isinstance(value, int | float) else value

    def as_text(scope: Any) -> Json:
        value = render(scope)
        return Spread(map(text, value)) if type(value) is Spread else text(value)

    return as_text
