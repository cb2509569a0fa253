"""Finds scripts whose signals would go astray, or be miscounted, once their resources are looped."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce

from ...analysis.resolver import TRUE
from ...core.diagnostics import Path, shorten
from ...core.placeholders import sub_arguments
from ...core.templates import names_used, section, walk
from ...core.values import Json
from ...engine.expansion import Origin
from ...engine.logical_ids import pascal
from ...engine.syntax.loops import COUNT
from ...engine.syntax.scripts import is_command, name_positions, surroundings
from ...reporting.findings import Finding
from .subject import Resource, Subject, listed

_WAIT_CONDITION, _INSTANCE = "AWS::CloudFormation::WaitCondition", "AWS::EC2::Instance"
_ALONE = ("", "")


def stale_names(subject: Subject) -> Iterator[Finding]:
    """Only a resource's own name follows its copy, so another's script names a resource that no longer exists."""
    made = section(subject.expansion.template, "Resources")
    texts = {name: {node for _, node in walk(body) if isinstance(node, str)} for name, body in made.items()}
    for place in subject.loops:
        if len(place) == 2 and place[0] == "Resources" and (name := str(place[1])) not in made:
            copies = subject.copies(place)
            for resource in subject.resources.values():
                is_named = any(name in text for text in texts[resource.name])
                for path in _scripts_naming(resource, name) if is_named else ():
                    cause = f"This script names {shorten(name)}, which its loop replaces with"
                    cause += f" {listed(list(copies))}." if copies else " nothing."
                    yield subject.finding("stale-name", path, cause, _spelling(subject, resource, name, copies))


def misdirected_signals(subject: Subject) -> Iterator[Finding]:
    """A launch template that names one copy, as it does after `Keep`, leaves the others waiting."""
    users: dict[tuple[str, str], list[Resource]] = defaultdict(list)
    for name, launch in subject.launches.items():
        if (copy := subject.resources[name]).origin and "ResourceSignal" in section(copy.body, "CreationPolicy"):
            users[launch.source.name, copy.origin.loop].append(copy)
    for (name, loop), waiting in users.items():
        source, copies = subject.resources[name], subject.copies(("Resources", loop))
        named = {other: paths for other in copies if (paths := list(_scripts_naming(source, other)))}
        if named and (left := [copy.name for copy in waiting if copy.name not in named]):
            other, paths = next(iter(named.items()))
            cause = f"This script names {other}, and so sends no signal for {listed(left)}, launched from it too."
            yield subject.finding("stale-name", paths[0], cause, _spelling(subject, source, loop, copies))


def _spelling(subject: Subject, resource: Resource, name: str, copies: dict[str, Origin]) -> str:
    """The fix. It offers a pattern only where that gives the name of a copy every time."""
    if not copies:
        return "Name a resource that exists with these parameter values."
    first, loop = next(iter(copies)), ("Resources", resource.origin.loop if resource.origin else name)
    one = f"one copy's name, such as {first}"
    if COUNT in subject.macros:
        return f"Write {name}%d in a resource with a Count, or {one}."
    variables = [variable for level in subject.levels(loop) for variable in level.variables]
    origins = subject.copies(loop).values()
    if any(
        len(variables) != len(each.keys) or name + "".join(map(pascal, each.keys)) not in copies for each in origins
    ):
        return f"Write {one}. For each copy's own, loop this resource alike and compute that name."
    is_plain = all(each.counts and all(key.isdecimal() for key in each.keys) for each in origins)
    pattern = name + "".join(f"${{{each}}}" if is_plain else f"${{{each}::Key | pascal}}" for each in variables)
    if resource.origin:
        return f"Write {pattern} for the copy with the same key, or {one}."
    return f"Give {resource.name} `ForEach: {{Like: {name}}}` and write {pattern}. If just one is meant, write {one}."


def _scripts_naming(resource: Resource, name: str) -> Iterator[Path]:
    """The strings in which cfn-init, cfn-signal or cfn-hup would take `name` for a resource's."""
    nodes = list(walk(resource.body, resource.path))
    texts = [(path, node) for path, node in nodes if isinstance(node, str) and name in node]
    around: dict[Path, tuple[str, str]] = {}
    for path, node in nodes if texts else ():
        match node:
            case {"Fn::Join": [str(delimiter), list(items)]}:
                found = surroundings(delimiter, items, name, _around(around, path))
                around |= {(*path, "Fn::Join", 1, index): sides for index, sides in found.items()}
            case {"Fn::Sub": [_, dict()] as argument}:
                text, variables = sub_arguments(argument)
                for key in variables or ():
                    before, found_at, after = str(text).partition(f"${{{key}}}")
                    around |= {(*path, "Fn::Sub", 1, key): (before, after)} if found_at else {}
            case list() if is_command(node, name) and path[-2:] != ("Fn::Join", 1):
                around |= {(*path, index): sides for index, sides in surroundings(" ", node, name, _ALONE).items()}
    for path, text in texts:
        is_reference = path[-1] == "Ref" or "Fn::GetAtt" in path[-2:]
        if not is_reference and name_positions(text, name, _around(around, path)):
            yield path


def _around(around: dict[Path, tuple[str, str]], path: Path) -> tuple[str, str]:
    return next((around[path[:end]] for end in range(len(path), 0, -1) if path[:end] in around), _ALONE)


def signal_counts(subject: Subject) -> Iterator[Finding]:
    """A wait condition that counts too few signals ends early, and one that counts too many times out."""
    waits = [resource for resource in subject.resources.values() if resource.type == _WAIT_CONDITION]
    if not waits:
        return
    others = [resource for resource in subject.resources.values() if resource.type != _WAIT_CONDITION]
    users: dict[str, dict[str, Resource]] = defaultdict(dict)
    for resource in others:
        for name in _names(subject, resource.body):
            users[name][resource.name] = resource
    shown = set(_names(subject, section(subject.expansion.template, "Outputs")))
    for wait in waits:
        steps = ("CreationPolicy", "ResourceSignal") if "CreationPolicy" in wait.body else ("Properties",)
        settings = reduce(section, steps, wait.body)
        if handle := subject.target(subject.value(settings.get("Handle"))):
            senders = _launched(subject, users[handle.name].values())
        else:
            senders = _launched(subject, (each for each in others if any(_scripts_naming(each, wait.name))))
        loops = [sender.origin.loop for sender in senders if sender.origin]
        count = subject.value(settings.get("Count")) or "1"
        if not (loops and isinstance(count, str) and count.isdecimal() and len(count) < 10):
            continue
        # Only instances are known to send one signal each, and an output lets others send more.
        is_shown = handle and handle.name in shown
        is_closed = not is_shown and all(each.type == _INSTANCE and each.present == TRUE for each in senders)
        names = [sender.name for sender in senders if sender.origin or sender.type == _INSTANCE]
        if len(loops) > 1 and len(names) > int(count):
            effect = "It ends before all have succeeded."
        elif is_closed and len(names) < int(count):
            effect = "It waits until it times out."
        else:
            continue
        label = wait.origin.loop if wait.origin else wait.name
        cause = f"{shorten(label)} has a Count of {count}, but is signalled by {len(names)}: {listed(names)}."
        fix = f"Write Count: {len(names)}."
        if loops.count(loops[0]) == len(names) and not subject.has_only_samples and not wait.origin:
            fix = f"Write Count: {{Fn::Length: !Ref {loops[0]}(*)}}, or loop the wait condition along with {loops[0]}."
        yield subject.finding("signal-count", (*wait.path, *steps, "Count"), f"{cause} {effect}", fix)


def _launched(subject: Subject, holders: Iterable[Resource]) -> list[Resource]:
    """Those that run the scripts in these resources: in place of a launch template, what is launched from it."""
    senders = {holder.name: holder for holder in holders}
    launched = {name: launch.source.name for name, launch in subject.launches.items() if launch.source.name in senders}
    senders |= {name: subject.resources[name] for name in launched}
    return [sender for name, sender in senders.items() if name not in launched.values()]


def _names(subject: Subject, tree: Json) -> Iterator[str]:
    return (name for _, node in walk(tree) for name in names_used(node))
