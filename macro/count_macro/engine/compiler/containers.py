"""Compiles mappings and lists. Each goes on after a fault in one child, so that one run finds every error."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...core.diagnostics import Fault, Reported, shorten, show
from ...core.templates import FOREIGN_LOOP
from ...core.values import OMITTED, UNFINISHED, Json, Spread, spliced, standalone
from ..context import Place, Role, Site
from ..scope import Entries, Render, Scope, constant
from ..syntax.loops import CYCLE
from ..syntax.sam import ID_KEYS, takes_logical_id
from .inner_loops import compile_entry_loop, read_inner_loop
from .script_names import Surroundings, command_surroundings
from .strings import compile_text, is_inert

Child = tuple[Render | None, Site]
_MEANINGFUL_KEYS = frozenset(("ForEach", *ID_KEYS))


def compile_mapping(
    node: dict[Any, Json], site: Site, compiled: Mapping[str, Render | None] = {}, role: Role = Role.VALUE
) -> Render | None:
    """`compiled` holds the values that the caller has compiled itself, and `role` is that of the others."""
    values: list[tuple[Any, Render, Site]] = []
    keyed: dict[Any, Entries] = {}
    for key, value in node.items():
        key_may_change = isinstance(key, str) and ("${" in key or "%d" in key or "::" in key)
        is_id = key in ID_KEYS and _takes_logical_id(key, value, site)
        if not (key_may_change or is_id or key in compiled) and _needs_no_work(value, site):
            continue
        value_site = site.at(key, role=Role.LOGICAL_ID if is_id else role)
        entries = _compile_keyed(key, value, value_site) if key_may_change else None
        if entries:
            keyed[key] = entries
            continue
        render = compiled[key] if key in compiled else _compile_value(key, value, value_site)
        if render:
            values.append((key, render, value_site))
    if not keyed:
        return _fixed_keys(node, values)
    renders = {key: render for key, render, _ in values}
    for key, value in node.items():
        if key not in keyed:
            keyed[key] = _pair(constant(key), renders.get(key) or constant(value))
    return _computed_keys([(keyed[key], site.at(key)) for key in node], site)


def _needs_no_work(node: Json, site: Site) -> bool:
    """Tells the commonest nodes without compiling them: plain scalars, an ordinary `Ref`, and a mapping of scalars."""
    if not isinstance(node, dict):
        return is_inert(node, site)
    for key, value in node.items():
        if key == "Ref":
            return len(node) == 1 and isinstance(value, str) and site.is_ordinary(value)
        if not (isinstance(key, str) and key.isalnum() and key not in _MEANINGFUL_KEYS and is_inert(value, site)):
            return False
    return True


def _takes_logical_id(key: str, value: Json, site: Site) -> bool:
    """A `Ref` to an API is as good as its name to SAM, so only a connector's `Id` turns one into text."""
    if site.owner.resource is None or not (key == "Id" or isinstance(value, str)):
        return False
    return takes_logical_id(site.owner.resource[0], (*site.path[site.owner.resource[1] :], key))


def _compile_value(key: Any, value: Json, site: Site) -> Render | None:
    if isinstance(key, str) and key.startswith(FOREIGN_LOOP):
        return compile_foreign_loop(value, site, lambda body, inner: inner.compile(body))
    return site.compile(value)


def _compile_keyed(key: str, value: Json, site: Site) -> Entries | None:
    """An entry whose key has a placeholder; None if the key stays as it is."""
    try:
        _refuse_stray_cycle(key, site)
        loop = read_inner_loop(value, key, site) if "${" in key else None
        entries = compile_entry_loop(key, loop) if loop else None
        if entries:
            return entries
        key_render = compile_text(key, site._replace(place=Place.WHOLE, role=Role.KEY))
    except Fault as fault:
        return failing(fault, site)
    return key_render and _pair(key_render, _compile_value(key, value, site) or constant(value))


def _pair(key: Render, value: Render) -> Entries:
    return lambda scope: [(key(scope), value(scope))]


def _refuse_stray_cycle(key: str, site: Site) -> None:
    name, _, fact = key.partition("::")
    if name in site.variables and fact.lower() == "cycle":
        raise Fault(f"{shorten(key)} would stay in the result.", f"Write {{{name}{CYCLE}: list}}, with no other key.")


def compile_foreign_loop(
    argument: Json, site: Site, compile_body: Callable[[Json, Site], Render | None]
) -> Render | None:
    """`Fn::ForEach::...` stays for AWS::LanguageExtensions, and so do the uses of its identifier."""
    if not (isinstance(argument, list) and len(argument) == 3 and isinstance(argument[0], str)):
        return site.compile(argument)
    identifier, collection, body = argument
    variables = {name: variable for name, variable in site.variables.items() if name != identifier}
    inner = site.at(2).with_bindings(foreign=site.bindings.foreign | {identifier}, variables=variables)
    collection_site = site.at(1, role=Role.TEXT).with_mode(counted=True)
    render = arguments(argument, [(None, site), child(collection, collection_site), (compile_body(body, inner), inner)])
    return render and (lambda scope: [standalone(value) for value in render(scope)])


def _fixed_keys(node: dict[Any, Json], children: list[tuple[Any, Render, Site]]) -> Render | None:
    """A mapping in which only the values of `children` change. This is the hot path of rendering."""
    if not children:
        return None
    base = dict(node)

    def render(scope: Scope) -> Json:
        result = base.copy()
        failure = None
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


def _computed_keys(children: list[tuple[Entries, Site]], site: Site) -> Render:
    trace = site.context.trace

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


def compile_list(node: list[Json], site: Site, around: Surroundings | None = None) -> Render | None:
    """A list that splices. Where the macro reads it, one that holds spliced items counts as made by the macro."""
    if around is None:
        around = command_surroundings(node, site)
    children: list[tuple[int, Render, Site]] = []
    for index, item in enumerate(node):
        if site.role is Role.VALUE and _needs_no_work(item, site):
            continue
        item_site = site.at(index, role=site.role, place=Place.ITEM)
        if index in around:
            item_site = item_site._replace(around=around[index])
        if item_render := item_site.compile(item):
            children.append((index, item_render, item_site))
    if not children:
        return None
    base = list(node)
    is_read = site.place is Place.CONSUMED
    trace = site.context.trace

    def render(scope: Scope) -> Json:
        result = base.copy()
        failure = None
        is_ragged = False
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
        result = list(nodes)
        failure = None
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

    def wrapped(scope: Scope) -> Json:
        value = render(scope)
        return {name: standalone(value) if type(value) in UNFINISHED else value}

    return wrapped


def call(name: str, nodes: list[Json], children: Sequence[Child]) -> Render | None:
    render = arguments(nodes, children)
    return render and (lambda scope: {name: [standalone(value) for value in render(scope)]})


def failing(fault: Fault, site: Site) -> Render:
    """Stands for a node that did not compile."""
    if not site.mode.deferred:
        fault = site.report(fault)

    def render(scope: Scope) -> Json:
        site.report(fault, scope)
        raise Reported

    return render
