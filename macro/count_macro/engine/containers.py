"""Compiles mappings and lists. Each goes on after a fault in one child, so that one run finds every error."""

from collections.abc import Callable, Sequence
from typing import Any

from . import on_demand
from .diagnostics import Fault, Reported, show
from .scope import Render, Scope
from .screening import is_inert
from .site import Place, Role, Site
from .values import OMITTED, UNFINISHED, Json, Spread, spliced, standalone

# Renders to the (key, value) pairs that stand for one entry of a mapping.
Entries = Callable[[Scope], Sequence[tuple[Any, Json]]]
Child = tuple[Render | None, Site]


def fixed_keys(node: dict[Any, Json], children: list[tuple[Any, Render, Site]]) -> Render | None:
    """A mapping in which only the values of `children` change. This is the hot path of rendering."""
    if not children:
        return None
    base = dict(node)

    def render(scope: Scope) -> Json:
        result, failure = base.copy(), None
        for key, child, site in children:
            try:
                value = child(scope)
            except Fault as fault:
                failure = site.report(fault, scope)
                continue
            if type(value) not in UNFINISHED:
                result[key] = value
            elif value is OMITTED:
                del result[key]
            else:
                result[key] = list(value)
        if failure:
            raise failure
        return result

    return render


def computed_keys(children: list[tuple[Entries, Site]], site: Site) -> Render:
    trace = site.run.trace

    def render(scope: Scope) -> Json:
        result: dict[Any, Json] = {}
        failure = None
        for entries, child_site in children:
            try:
                for key, value in entries(scope):
                    if key in result:
                        raise Fault(f"The key {show(key)} would appear twice.", "Make each key different.")
                    if value is not OMITTED:
                        result[key] = standalone(value)
                        if trace:
                            trace.note(result, key, child_site.path)
            except Fault as fault:
                failure = child_site.report(fault, scope)
        if failure:
            raise failure
        return result

    return render


def compile_list(node: list[Json], site: Site, around: dict[int, tuple[str, str]] | None = None) -> Render | None:
    """A list that splices. Where the macro reads it, one that holds spliced items counts as made by the macro."""
    if around is None and site.loop and site.loop.name in node and on_demand.scripts.is_command(node):
        around = on_demand.scripts.surroundings(" ", node, site.loop.name, site.around)
    children: list[tuple[int, Render, Site]] = []
    for index, item in enumerate(node):
        if site.role in (Role.VALUE, Role.TEXT) and is_inert(item, site):
            continue
        item_site = site.at(index, role=site.role, place=Place.ITEM)
        if around and index in around:
            item_site = item_site._replace(around=around[index])
        if item_render := item_site.compile(item):
            children.append((index, item_render, item_site))
    if not children:
        return None
    base, is_read, trace = list(node), site.place is Place.CONSUMED, site.run.trace

    def render(scope: Scope) -> Json:
        result, failure, is_ragged = base.copy(), None, False
        for index, child, child_site in children:
            try:
                result[index] = value = child(scope)
            except Fault as fault:
                failure = child_site.report(fault, scope)
            else:
                is_ragged = is_ragged or type(value) in UNFINISHED
        if failure:
            raise failure
        if not is_ragged:
            return result
        items = spliced(result)
        finished = items if is_read and any(isinstance(value, Spread) for value in result) else list(items)
        if trace:
            trace.note_items(finished, result, site.path)
        return finished

    return render


def arguments(nodes: list[Json], children: Sequence[Child]) -> Callable[[Scope], list[Json]] | None:
    """Renders a function's arguments, each in its position. The caller sees `Spread` and `OMITTED` as they are."""
    changing = [(index, child, site) for index, (child, site) in enumerate(children) if child]
    if not changing:
        return None

    def render(scope: Scope) -> list[Json]:
        result, failure = list(nodes), None
        for index, child, site in changing:
            try:
                result[index] = child(scope)
            except Fault as fault:
                failure = site.report(fault, scope)
        if failure:
            raise failure
        return result

    return render


def child(node: Json, site: Site) -> Child:
    return site.compile(node), site


def compile_call(name: str, argument: Json, site: Site, role: Role = Role.VALUE) -> Render | None:
    """A function that stays for CloudFormation. `role` is that of its arguments."""
    if isinstance(argument, list):
        children = [child(node, site.at(name, index, role=role)) for index, node in enumerate(argument)]
        return call(name, argument, children)
    return wrapping(name, site.at(name, role=role).compile(argument))


def wrapping(name: str, render: Render | None) -> Render | None:
    """A function with one argument."""
    if render is None:
        return None
    return lambda scope: {name: standalone(value) if type(value := render(scope)) in UNFINISHED else value}


def call(name: str, nodes: list[Json], children: Sequence[Child]) -> Render | None:
    render = arguments(nodes, children)
    return render and (lambda scope: {name: [standalone(value) for value in render(scope)]})


def failing(fault: Fault, site: Site) -> Render:
    """Stands for a node that did not compile."""
    if not site.deferred:
        fault = site.report(fault)

    def render(scope: Scope) -> Json:
        site.report(fault, scope)
        raise Reported

    return render
