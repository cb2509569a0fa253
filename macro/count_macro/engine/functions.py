"""Compiles the functions that work on lists, and those that take only text."""

from collections.abc import Callable

from . import on_demand
from .containers import Child, arguments, call, child, compile_call, compile_list
from .diagnostics import Fault, Unknown, shorten
from .evaluation import out_of_range
from .items import compile_source
from .names import output
from .references import missing
from .scope import Render, Scope
from .selectors import Form
from .site import Place, Role, Site
from .values import Json, Spread, is_blank, is_record, placed, standalone, without_trailing_blanks
from .variables import DEFAULT_VARIABLE

_CYCLE = "::Cycle"


def _is_pair(argument: Json) -> bool:
    return isinstance(argument, list) and len(argument) == 2


def compile_join(argument: Json, site: Site) -> Render | None:
    if not _is_pair(argument):
        return compile_call("Fn::Join", argument, site)
    delimiter, items = argument
    items_site = site.at("Fn::Join", 1, role=Role.TEXT)
    if site.loop and isinstance(delimiter, str) and isinstance(items, list):
        around = on_demand.scripts.surroundings(delimiter, items, site.loop.name, site.around)
        second: Child = compile_list(items, items_site, around), items_site
    else:
        second = child(items, items_site)
    return call("Fn::Join", argument, [child(delimiter, site.at("Fn::Join", 0, role=Role.TEXT)), second])


def _presence(site: Site) -> Callable[[Spread], list[Json]]:
    """Drops the items that CloudFormation would drop. Every copy tends to ask about the same list."""
    last: list[list[Json]] = [[], []]

    def present(items: Spread) -> list[Json]:
        if items is not last[0]:
            site.run.budget.spend(len(items))
            last[:] = items, site.run.evaluator.without_absent(items)
        return last[1]

    return present


def compile_select(argument: Json, site: Site) -> Render | None:
    if not _is_pair(argument):
        return compile_call("Fn::Select", argument, site)
    items_site = site.at("Fn::Select", 1, place=Place.CONSUMED)._replace(counted=True)
    render = arguments(argument, [child(argument[0], site.at("Fn::Select", 0)), child(argument[1], items_site)])
    if render is None:
        return None
    present, budget = _presence(site), site.run.budget

    def select(scope: Scope) -> Json:
        position, items = render(scope)
        try:
            if isinstance(items, Spread):
                index, kept = site.run.evaluator.whole(position, "The index of Fn::Select"), present(items)
                if not 0 <= index < len(kept):
                    return missing(out_of_range(index, kept), Form.REF, site, scope)
                budget.spend_on(kept[index])
                return placed(kept[index])
        except Unknown:
            pass  # CloudFormation selects.
        if items is not argument[1]:
            budget.spend_on(items)
        return {"Fn::Select": [standalone(position), standalone(items)]}

    return select


def compile_length(argument: Json, site: Site) -> Render | None:
    render = site.at("Fn::Length", place=Place.CONSUMED)._replace(counted=True).compile(argument)
    if render is None:
        return None
    present = _presence(site)

    def length(scope: Scope) -> Json:
        items = render(scope)
        if not isinstance(items, Spread):
            site.run.budget.spend_on(items)
            return {"Fn::Length": standalone(items)}
        kept = present(items)
        return len(without_trailing_blanks(kept) if kept and is_blank(kept[-1]) else kept)

    return length


def is_cycle(key: str, site: Site) -> bool:
    return (site.in_loop and not key.startswith("Fn::")) or key == DEFAULT_VARIABLE + _CYCLE


def refuse_stray_cycle(key: str, site: Site) -> None:
    name, _, fact = key.partition("::")
    if name in site.variables and fact.lower() == "cycle":
        raise Fault(f"{shorten(key)} would stay in the result.", f"Write {{{name}{_CYCLE}: list}}, with no other key.")


def compile_cycle(key: str, argument: Json, site: Site) -> Render:
    name = key.removesuffix(_CYCLE)
    variable = site.variables.get(name)
    if variable is None or variable.is_let:
        own = [level.variable for level in site.levels]
        fix = f"In scope: {shorten(', '.join(own))}." if own else "Add Count or ForEach."
        raise Fault(f"{shorten(key)} needs a loop's variable named {shorten(name)}.", fix, (name, own))
    if is_record(argument) and not argument.keys().isdisjoint(("In", "Count", "Like")):
        raise Fault(f"{key} does not take the long form.", "Give it the list itself.")
    source = compile_source(argument, site.at(key))
    last: list[list[Json]] = [[], []]

    def pick(scope: Scope) -> Json:
        entries = source(scope)
        if entries is not last[0]:
            site.run.budget.spend(4 * len(entries))
            last[:] = entries, [value for _, value in entries if not is_blank(value)]
        if not last[1]:
            raise Fault(f"{key} has no items to take turns.", "Give it at least one.")
        return last[1][scope[variable.slot].index % len(last[1])]

    return output(pick, site)


def compile_foreign_loop(
    argument: Json, site: Site, compile_body: Callable[[Json, Site], Render | None]
) -> Render | None:
    """`Fn::ForEach::...` stays for AWS::LanguageExtensions, and so do the uses of its identifier."""
    if not (isinstance(argument, list) and len(argument) == 3 and isinstance(argument[0], str)):
        return site.compile(argument)
    identifier, collection, body = argument
    variables = {name: variable for name, variable in site.variables.items() if name != identifier}
    inner = site.at(2)._replace(foreign=site.foreign | {identifier}, variables=variables)
    collection_site = site.at(1, role=Role.TEXT)._replace(counted=True)
    render = arguments(argument, [(None, site), child(collection, collection_site), (compile_body(body, inner), inner)])
    return render and (lambda scope: [standalone(value) for value in render(scope)])
