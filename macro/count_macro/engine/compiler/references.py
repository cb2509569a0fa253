"""Compiles the places that name something: `Ref`, `Fn::GetAtt`, `${...}`, `DependsOn` and conditions.

A name may be an expression, a reference to copies, or neither, and placeholders may compute it.
"""

from collections.abc import Collection

from ...core.diagnostics import Fault, show
from ...core.placeholders import Placeholder
from ...core.values import CONTAINERS, NO_VALUE, OMITTED, Json, Spread, function_name, placed, ref_name, spliced
from ..context import Place, Role, Site
from ..scope import Render, Scope, constant
from ..syntax.selectors import Form, Reference, parse_reference
from .containers import compile_call
from .recognition import compile_expression
from .strings import Parts, compile_placeholder, computed, may_be_expression, merged, skeleton, text_parts
from .targets import compile_reference

NAMING_ROLES = {Role.CONDITION: Form.CONDITION, Role.DEPENDENCY: Form.DEPENDENCY, Role.LOGICAL_ID: Form.LOGICAL_ID}


def compile_ref(argument: Json, site: Site) -> Render | None:
    if isinstance(argument, str) and site.is_ordinary(argument):
        return None
    parts = _parts(argument, site.at("Ref"))
    return compile_call("Ref", argument, site) if parts is None else compile_name(parts, Form.REF, site)


def compile_get_att(argument: Json, site: Site) -> Render | None:
    nodes = argument if isinstance(argument, list) and argument else [argument]
    if len(nodes) == 2 and function_name(nodes[1]) and function_name(nodes[1]) != "Fn::Sub":
        return _with_attribute(nodes, site)
    pieces = [_parts(node, site.at("Fn::GetAtt", index)) for index, node in enumerate(_rejoined(nodes))]
    if None in pieces and len(nodes) == 2 and isinstance(nodes[0], str):
        return _with_attribute(nodes, site)
    if None in pieces:
        return compile_call("Fn::GetAtt", argument, site)
    dotted = [part for piece in pieces for part in (".", *(piece or ()))]
    return compile_name(merged(dotted[1:]), Form.GET_ATT, site)


def _rejoined(nodes: list[Json]) -> list[Json]:
    """Tools split `Fn::GetAtt` at its first dot, which may be inside a selector or placeholder."""
    return [".".join(nodes)] if all(isinstance(node, str) for node in nodes) else nodes


def _with_attribute(nodes: list[Json], site: Site) -> Render | None:
    """`Fn::GetAtt` with an attribute that CloudFormation may have to compute."""
    attribute_site = site.at("Fn::GetAtt", 1, role=Role.TEXT)
    target = compile_ref(nodes[0], site._replace(role=Role.VALUE))
    if target is None:
        return compile_call("Fn::GetAtt", nodes, site, Role.TEXT)
    attribute = attribute_site.compile(nodes[1]) or constant(nodes[1])

    def attach(value: Json, name: Json) -> Json:
        if isinstance(value, Spread):
            return Spread(attach(item, name) for item in value)
        if function_name(value) == "Fn::If":
            test, *branches = value["Fn::If"]
            return {"Fn::If": [test, *(attach(branch, name) for branch in branches)]}
        if ref_name(value) == NO_VALUE or value is OMITTED:
            return value
        return {"Fn::GetAtt": [ref_name(value) or site.evaluator.text(value), name]}

    return lambda scope: attach(target(scope), attribute(scope))


def _parts(node: Json, site: Site) -> Parts | None:
    """The text of a name; None if it is a function that is left for another transform."""
    if isinstance(node, str):
        return text_parts(node, site) if site.mode.in_loop else [node]
    if not site.mode.in_loop or site.bindings.foreign or not function_name(node):
        return None
    if isinstance(node.get("Fn::Sub"), str):
        return text_parts(node["Fn::Sub"], site.with_mode(eager=True))
    render, evaluator = site.compile(node), site.evaluator

    def name(value: Json) -> str:
        target = ref_name(value)
        return target if target and target not in site.parameters else evaluator.text(value)

    return render and [site.reading(render, name)]


def compile_bare(text: str, site: Site) -> Render | None:
    """A string that names a resource, as in `DependsOn`, or a condition."""
    return compile_name(text_parts(text, site) if site.mode.in_loop else [text], NAMING_ROLES[site.role], site)


def naming(render: Render, site: Site) -> Render:
    """Takes what a function gives in `DependsOn` or for a condition as the names of resources or conditions."""
    form = NAMING_ROLES[site.role]

    def resolve(value: Json, scope: Scope) -> Json:
        if isinstance(value, Spread):
            return spliced(resolve(item, scope) for item in value)
        name = ref_name(value)
        if name and form is not Form.CONDITION:
            if name == NO_VALUE:
                return OMITTED
            return site.evaluator.text(value) if name in site.parameters else name
        if function_name(value) in ("Fn::Sub", "Fn::Join") and site.mode.in_loop and not site.bindings.foreign:
            value = site.evaluator.text(value)
        reference = compile_reference(_without_selectors(value), form, site) if isinstance(value, str) else None
        return reference(scope) if reference else value

    return lambda scope: resolve(render(scope), scope)


def compile_name(parts: Parts, form: Form, site: Site, bound: Collection[str] = ()) -> Render | None:
    """`bound` holds the names of an `Fn::Sub`'s own variables. One that is computed renders as a `Placeholder`."""
    text = skeleton(parts)
    shape = parse_reference(text.strip() if form is Form.SUB else text)
    if all(isinstance(part, str) for part in parts):
        return _compile_known(text, shape, form, site, may_be_ours=True)

    def compile_filled(text: str, values: tuple[str, ...]) -> Render:
        reference = shape.filled(iter(values)) if shape.selectors else _without_selectors(text)
        if text not in bound:
            render = _compile_known(text, reference, form, site, may_be_ours=may_be_expression(parts, text, site))
            if render:
                return render
        if form is Form.SUB:
            if text.startswith("!") or any("}" in value or "${" in value for value in values):
                raise Fault(f"The computed name {show(text)} is no name.", "Use ${Each | pascal} or ${Each | alnum}.")
            return constant(Placeholder(text, []))
        if form is Form.GET_ATT and not reference.rest:
            raise Fault(f"Fn::GetAtt of {show(text)} has no attribute.", "Write it as Name.Attribute.")
        return lambda _: form.build(reference.name, reference.rest) if form is Form.GET_ATT else form.build(text, "")

    return computed(parts, site, compile_filled)


def _without_selectors(text: str) -> Reference:
    name, dot, rest = text.partition(".")
    return Reference(name, (), dot + rest)


def _compile_known(text: str, reference: Reference, form: Form, site: Site, *, may_be_ours: bool) -> Render | None:
    name = text.strip() if form is Form.SUB else text
    if name in site.bindings.foreign:
        return None
    if may_be_ours and name not in site.parameters and form not in NAMING_ROLES.values():
        if form is Form.SUB:
            if value := compile_placeholder(text, site, is_plain=False):
                return value
        else:
            # An attribute may hold any sign.
            is_plain = form is Form.GET_ATT and reference.name not in site.context.lets
            if value := compile_expression(text, site, is_plain=is_plain):
                return output(value, site)
    return compile_reference(reference, form, site)


def output(value: Render, site: Site) -> Render:
    """Puts a variable's value into the template."""

    def render(scope: Scope) -> Json:
        result = value(scope)
        if site.place is Place.ITEM and isinstance(result, dict):
            result = site.evaluator.known_list(result)
        return placed(result) if isinstance(result, CONTAINERS) else result

    return render
