"""Compiles the entries of Resources, Outputs and Conditions, with the keys that mean something only there."""

from collections.abc import Callable

from ...core.diagnostics import Fault, show, show_all
from ...core.templates import FOREIGN_LOOP, names_used, walk
from ...core.values import NO_VALUE, OMITTED, Json, Spread, function_name, is_record, ref_name
from .. import charges
from ..context import Role, Site
from ..scope import Copy, Render, Scope, constant
from ..syntax.loops import is_named_loop
from .conditions import compile_body
from .containers import compile_foreign_loop, compile_mapping


def compile_entry(body: Json, site: Site, condition: Render | None = None) -> Render | None:
    """`condition` is the entry's own, if the caller has compiled it."""
    section = site.path[0]
    if str(site.path[-1]).startswith(FOREIGN_LOOP):
        return compile_foreign_loop(body, site, _compile_foreign_entries)
    if section == "Conditions":
        return compile_body(body, site._replace(role=Role.CONDITION))
    if not is_record(body):
        return site.compile(body)
    condition = condition or compile_own_condition(body, site)
    compiled = {"Condition": condition}
    if condition:
        site = site.with_owner(condition=condition)
    if section == "Outputs":
        compiled["Value"] = site.at("Value", role=Role.TEXT).compile(body.get("Value"))
        if is_record(body.get("Export")):
            compiled["Export"] = compile_mapping(body["Export"], site.at("Export"), {}, Role.TEXT)
    else:
        site = site.with_owner(resource=(str(body.get("Type")), len(site.path)))
        if "DependsOn" in body:
            compiled["DependsOn"] = _compile_dependencies(body["DependsOn"], site.at("DependsOn", role=Role.DEPENDENCY))
        if is_record(body.get("Properties")):  # Here, a ForEach that did not make a named loop is a property.
            compiled["Properties"] = compile_mapping(body["Properties"], site.at("Properties"))
    return compile_mapping(body, site, compiled)


def _compile_foreign_entries(body: Json, site: Site) -> Render | None:
    if not isinstance(body, dict):
        return None
    for name, entry in body.items():
        if is_named_loop(str(site.path[0]), entry):
            fault = Fault(
                "The macro cannot copy an entry inside Fn::ForEach, which names it only afterwards.",
                "Move it out, and give it a level for each loop: ForEach: {In: [...], As: Outer, ForEach: {Count: 2}}.",
            )
            site.at(name).report(fault)
    return compile_mapping(body, site, {key: compile_entry(entry, site.at(key)) for key, entry in body.items()})


def _compile_dependencies(node: Json, site: Site) -> Render | None:
    render = site.compile(node)
    if render is None and not site.mode.in_loop:
        return None
    names = render or constant(node)

    def is_needed(name: Json, scope: Scope) -> bool:
        if not isinstance(name, str):
            return name is not OMITTED and ref_name(name) != NO_VALUE
        if scope[0] and name == scope[0].name:
            return False
        found = site.context.resources.copies.get(name)
        return found is None or site.context.may_exist(*found)

    def dependencies(scope: Scope) -> Json:
        value = names(scope)
        if not isinstance(value, list):
            return value if is_needed(value, scope) else OMITTED
        unique = {name if isinstance(name, str) else id(name): name for name in value}
        return Spread(name for name in unique.values() if is_needed(name, scope)) or OMITTED

    return dependencies


def compile_own_condition(body: Json, site: Site) -> Render | None:
    """Renders the name in an entry's `Condition`, if it has one."""
    if not (isinstance(body, dict) and "Condition" in body):
        return None
    site = site.at("Condition", role=Role.CONDITION)
    render = site.compile(body["Condition"])
    if render is None:
        return constant(body["Condition"])

    def name(value: Json) -> Json:
        if isinstance(value, bool | list) or value in ("true", "false"):
            fix = (
                "To drop copies, use Where." if site.mode.in_loop else "Define the test under Conditions, and name it."
            )
            raise Fault(f"Condition takes the name of one condition, not {show(value)}.", fix)
        return value

    return site.reading(render, name)


def with_inherited_condition(render: Callable[[Copy], Json], site: Site) -> Callable[[Copy], Json]:
    """CloudFormation refuses an output that refers to a resource which is switched off."""
    condition_for = charges.value(lambda value: _condition_of_value(value, site), site)

    def render_output(copy: Copy) -> Json:
        output = render(copy)
        condition = None if "Condition" in output else condition_for(output.get("Value"))
        return {"Condition": condition, **output} if condition else output

    return render_output


def _condition_of_value(value: Json, site: Site) -> str | None:
    """The condition of the copies that a value refers to outside any `Fn::If`."""
    copies = site.context.resources.copies
    conditions: dict[str, None] = {}
    for _, node in walk(value, into=lambda node: function_name(node) != "Fn::If"):
        for name in names_used(node):
            found = copies.get(name.partition(".")[0])
            condition = found[0].condition_of(found[1]) if found else None
            if condition:
                conditions[condition] = None
    if len(conditions) > 1:
        raise Fault(
            f"The value refers to copies with different conditions: {show_all(conditions)}.",
            "Give the output a Condition of its own.",
        )
    return next(iter(conditions), None)
