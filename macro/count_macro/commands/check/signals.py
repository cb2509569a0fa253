"""Finds scripts whose signals would go astray, or be miscounted, once their resources are looped."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce

from ...analysis.resolver import TRUE
from ...analysis.symbols import Symbol
from ...core.diagnostics import Path, shorten
from ...core.templates import names_used, section, walk
from ...core.values import Json, function_name
from ...engine.syntax.loops import MACRO_NAME
from ...engine.syntax.scripts import is_command, name_positions
from ...reporting.findings import Finding
from .subject import Resource, Subject, listed

_WAIT_CONDITION, _INSTANCE = "AWS::CloudFormation::WaitCondition", "AWS::EC2::Instance"
_WHOLE_VALUES = ("Fn::Join", "Fn::Sub", "Ref", "Fn::GetAtt")


def stale_names(subject: Subject) -> Iterator[Finding]:
    """Under the names Count and Explode, another resource's script keeps the name that a loop has replaced."""
    if not subject.has_only_samples:
        return
    scripts = [script for resource in subject.resources.values() for script in _scripts(subject, resource)]
    for place in subject.loops:
        name = str(place[1])
        if place[0] != "Resources" or name in subject.resources:
            continue
        copies = listed(list(subject.copies(place))) or "nothing"
        for path in _naming(scripts, name):
            cause = f"This script names {shorten(name)}, which its loop replaces with {copies}."
            fix = f"Write a copy's name, or list {MACRO_NAME} in Transform, under which the name follows the loop."
            yield subject.finding("stale-name", path, cause, fix)


def misdirected_signals(subject: Subject) -> Iterator[Finding]:
    """A launch template that names one copy, as it does after `Keep`, leaves the others waiting."""
    waiting: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, launch in subject.launches.items():
        copy = subject.resources[name]
        if copy.origin and "ResourceSignal" in section(copy.body, "CreationPolicy"):
            waiting[launch.source.name, copy.origin.loop].append(name)
    for (source, loop), launched in waiting.items():
        scripts = list(_scripts(subject, subject.resources[source]))
        named = {copy: path for copy in subject.copies(("Resources", loop)) for path in _naming(scripts, copy)}
        left = [copy for copy in launched if copy not in named]
        if named and left:
            first, path = next(iter(named.items()))
            cause = f"This script names {first}, and so sends no signal for {listed(left)}, launched from it too."
            fix = f"Give {source} `ForEach: {{Like: {loop}}}`, and name {loop} in the script."
            yield subject.finding("stale-name", path, cause, fix)


def _scripts(subject: Subject, resource: Resource) -> Iterator[tuple[Path, str | list[Json]]]:
    """Each text in a resource as it will be deployed, with `$` for what is not known, and each list of words."""
    for path, node in walk(resource.body, resource.path, into=lambda node: function_name(node) not in _WHOLE_VALUES):
        value = subject.value(node) if function_name(node) in _WHOLE_VALUES else node
        if isinstance(value, Symbol):
            value = "".join(part if isinstance(part, str) else "$" for part in value.parts)
        if isinstance(value, str | list):
            yield path, value


def _naming(scripts: Iterable[tuple[Path, str | list[Json]]], name: str) -> Iterator[Path]:
    """The places of the scripts in which cfn-init, cfn-signal or cfn-hup would take `name` for a resource's."""
    for path, script in scripts:
        if isinstance(script, list):
            script = " ".join(map(str, script)) if is_command(script, name) else ""
        if name in script and name_positions(script, name, ("", "")):
            yield path


def signal_counts(subject: Subject) -> Iterator[Finding]:
    """A wait condition that counts too few signals ends early, and one that counts too many times out."""
    waits = [resource for resource in subject.resources.values() if resource.type == _WAIT_CONDITION]
    if not waits or not subject.origins:
        return
    others = [resource for resource in subject.resources.values() if resource.type != _WAIT_CONDITION]
    used = {resource.name: _names(resource.body) for resource in others}
    scripts = {resource.name: list(_scripts(subject, resource)) for resource in others}
    in_outputs = _names(section(subject.expansion.template, "Outputs"))
    for wait in waits:
        steps = ("CreationPolicy", "ResourceSignal") if "CreationPolicy" in wait.body else ("Properties",)
        settings = reduce(section, steps, wait.body)
        handle = subject.target(subject.value(settings.get("Handle")))
        if handle:
            holders = [each for each in others if handle.name in used[each.name]]
        else:
            holders = [each for each in others if any(_naming(scripts[each.name], wait.name))]
        count = subject.value(settings.get("Count")) or "1"
        if isinstance(count, str) and count.isdecimal() and len(count) < 10:
            is_open = handle is not None and handle.name in in_outputs  # Then others may send more signals.
            if fault := _miscount(subject, wait, int(count), _launched(subject, holders), is_open):
                yield subject.finding("signal-count", (*wait.path, *steps, "Count"), *fault)


def _miscount(
    subject: Subject, wait: Resource, count: int, senders: list[Resource], is_open: bool
) -> tuple[str, str] | None:
    """The cause and the fix. Only instances are known to send one signal each."""
    loops = [sender.origin.loop for sender in senders if sender.origin]
    names = [sender.name for sender in senders if sender.origin or sender.type == _INSTANCE]
    are_all_known = not is_open and all(each.type == _INSTANCE and each.present == TRUE for each in senders)
    if len(loops) > 1 and len(names) > count:
        effect = "It ends before all have succeeded."
    elif loops and are_all_known and len(names) < count:
        effect = "It waits until it times out."
    else:
        return None
    label = wait.origin.loop if wait.origin else wait.name
    cause = f"{shorten(label)} has a Count of {count}, but is signalled by {len(names)}: {listed(names)}. {effect}"
    if loops.count(loops[0]) < len(names) or subject.has_only_samples or wait.origin:
        return cause, f"Write Count: {len(names)}."
    return cause, f"Write Count: {{Fn::Length: !Ref {loops[0]}(*)}}, or loop the wait condition along with {loops[0]}."


def _launched(subject: Subject, holders: list[Resource]) -> list[Resource]:
    """Those that run the scripts in these resources: in place of a launch template, what is launched from it."""
    senders = {holder.name: holder for holder in holders}
    launched = {name: launch.source.name for name, launch in subject.launches.items() if launch.source.name in senders}
    senders |= {name: subject.resources[name] for name in launched}
    return [sender for name, sender in senders.items() if name not in launched.values()]


def _names(tree: Json) -> set[str]:
    return {name for _, node in walk(tree) for name in names_used(node)}
