"""Finds copies that share what only one resource can have: a name, an address, a priority, an attachment."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ...analysis.resolver import FALSE, TRUE
from ...analysis.schemas import naming_fields
from ...analysis.symbols import Symbol
from ...core.diagnostics import Fault, Path
from ...core.templates import section
from ...core.values import Json, function_name
from ...reporting.findings import Finding
from ...analysis.exclusives import EXCLUSIVES, VOLUME, Exclusive
from .subject import LAUNCH_TEMPLATE, Resource, Subject, listed

Guards = frozenset[tuple[Symbol, bool]]  # How the conditions that are not known must come out.


class Stack(NamedTuple):
    """One stack of a tree. `is_copy` says that a loop makes it, or a stack above it, and `guards` when it exists."""

    subject: Subject
    is_copy: bool = False
    guards: Guards = frozenset()


class _Claim(NamedTuple):
    """`path` is in the resource or its launch template. `is_sure` says that nothing unknown could excuse a second."""

    stack: Stack
    resource: Resource
    path: Path
    guards: Guards
    is_sure: bool

    @property
    def name(self) -> str:
        return self.stack.subject.prefix + self.resource.name

    @property
    def is_copy(self) -> bool:
        return self.stack.is_copy or bool(self.resource.origin)


def guards_of(resource: Resource) -> Guards:
    return frozenset(() if resource.present == TRUE else [(resource.present, True)])


def shared_names(subject: Subject, region: str) -> Iterator[Finding]:
    """All but the first copy with a physical name or an export name would fail to be created."""
    resolver, groups = subject.resolver, defaultdict[tuple[Path, str], list[str]](list)
    sections = {kind: section(subject.expansion.template, kind) for kind in ("Resources", "Outputs")}
    for (kind, name), origin in subject.origins.items():
        entry = section(sections.get(kind), name)
        holder, fields = _naming(kind, entry, region)
        with suppress(Fault, RecursionError):  # cfn-lint reports a name or condition that cannot be resolved.
            values = [resolver.value(section(entry, holder).get(field)) for field in fields]
            # Copies under different conditions meet only if both conditions hold.
            condition = entry.get("Condition")
            condition = None if resolver.condition(str(condition)) == TRUE else condition
            if values and values[0] is not None:
                identity = repr((entry.get("Type"), values, condition))
                groups[(kind, origin.loop, holder, fields[0]), identity].append(name)
    for path, names in {path: names for (path, _), names in reversed(groups.items()) if len(names) > 1}.items():
        cause = f"{len(names)} copies would have the same {path[-1]}: {listed(names)}."
        fix = "Put the loop's variable in it, as in name-${Each}, or leave the name to CloudFormation."
        yield subject.finding("shared-name", (path[0], names[0], *path[2:]), cause, fix)


def repeated_names(stacks: Iterable[Stack], region: str) -> Iterator[Finding]:
    """Compares the stacks of each nested template. Under different unknown conditions, they are taken never to meet."""
    groups: dict[tuple[object, ...], dict[Subject, Path]] = defaultdict(dict)
    for subject, _, guards in stacks:
        for kind in ("Resources", "Outputs"):
            for name, entry in section(subject.expansion.template, kind).items():
                holder, fields = _naming(kind, entry, region)
                values = [subject.value(section(entry, holder).get(field)) for field in fields]
                if values and values[0] and subject.holds(entry.get("Condition")) == TRUE:
                    path: Path = (kind, name, holder, fields[0])
                    place = subject.document.name, subject.expansion.source_path(path)
                    groups[place, repr(values), guards][subject] = path
    for places in {key[0]: places for key, places in reversed(groups.items()) if len(places) > 1}.values():
        subject, path = next(iter(places.items()))
        names = [each.prefix.removesuffix("/") for each in places]
        cause = f"The nested stacks {listed(names)} would have the same {path[-1]} here."
        fix = "Put a parameter that differs by stack in it, or ${AWS::StackName}."
        yield subject.finding("repeated-name", path, cause, fix)


def _naming(kind: str, entry: Json, region: str) -> tuple[str, tuple[str, ...]]:
    """The key under which an entry has its name, and the fields of the name and its scope."""
    if kind == "Outputs":
        return "Export", ("Name",)
    return "Properties", naming_fields(str(entry.get("Type")), region) if isinstance(entry, dict) else ()


def shared_values(subject: Subject) -> Iterator[Finding]:
    """A copy may clash with one of its own loop, with one of another, or with a plain resource."""
    for exclusive, claims in _grouped_claims([Stack(subject)]):
        yield from _clash(exclusive, claims)


def values_across(stacks: list[Stack]) -> Iterator[Finding]:
    """The clashes that no stack of a tree has by itself."""
    for exclusive, claims in _grouped_claims(stacks):
        if len({claim.stack.subject for claim in claims}) > 1:
            yield from _clash(exclusive, claims)


def _grouped_claims(stacks: list[Stack]) -> Iterator[tuple[Exclusive, list[_Claim]]]:
    for exclusive in EXCLUSIVES:
        groups: dict[str, list[_Claim]] = defaultdict(list)
        for stack in stacks:
            for resource in stack.subject.resources.values():
                for identity, claim in _claims(stack, exclusive, resource):
                    groups[identity].append(claim)
        yield from ((exclusive, claims) for claims in groups.values())


def _clash(exclusive: Exclusive, claims: list[_Claim]) -> Iterator[Finding]:
    rivals = [claim for claim in claims if claim.is_sure and not claim.guards]
    is_certain = exclusive.is_refused and _is_contest(rivals)
    if not is_certain:  # Under different unknown conditions, the claims are taken never to meet.
        by_guards = {claim.guards: [other for other in claims if other.guards <= claim.guards] for claim in claims}
        rivals = next(filter(_is_contest, by_guards.values()), [])
    if not rivals:
        return
    copy = next(claim for claim in rivals if claim.is_copy)
    field = next(step for step in reversed(copy.path) if isinstance(step, str) and step != "Fn::If")
    names = list(dict.fromkeys(claim.name for claim in rivals))
    cause = f"{listed(names)} {'would' if is_certain else 'may'} have the same {field}"
    fix = "Give each its own: compute it from the loop's variable, or refer to a resource that is looped alike."
    if not copy.resource.origin:
        fix = "Give each its own, through a parameter that differs by stack."
    elif ("Resources", launch := copy.path[1]) not in copy.stack.subject.origins:
        fix = f"Give {launch} `ForEach: {{Like: {copy.resource.origin.loop}}}`. Then g{fix[1:]}"
    fix = f"{fix} {exclusive.way_out}".strip()
    rule = "shared-value" if is_certain else "contested-value"
    yield copy.stack.subject.finding(rule, copy.path, f"{cause}, but each {exclusive.thing} can go to only one.", fix)


def _is_contest(claims: list[_Claim]) -> bool:
    return len({claim.name for claim in claims}) > 1 and any(claim.is_copy for claim in claims)


def _claims(stack: Stack, exclusive: Exclusive, resource: Resource) -> Iterator[tuple[str, _Claim]]:
    """Each claim, with a text that is equal for claims on the same thing."""
    subject = stack.subject
    for holder, overrides, is_sure in _holders(subject, resource):
        for place in exclusive.places.get(holder.type.removeprefix("AWS::"), ()):
            start = _Spot(holder.path, holder.body, stack.guards | guards_of(resource), ())
            for spot in _follow(subject, start, ["Properties", *place.split(".")]):
                value = subject.value(spot.node)
                is_shareable = _is_multi_attach(subject, value) if exclusive is VOLUME else False
                if value and not is_shareable:
                    scope = {field: _nearest(subject, (overrides, *spot.holders), field) for field in exclusive.scope}
                    is_scoped = all(found or field.endswith("?") for field, found in scope.items())
                    is_certain = is_sure and is_scoped and is_shareable is False
                    yield repr((value, scope)), _Claim(stack, resource, spot.path, spot.guards, is_certain)


def _holders(subject: Subject, resource: Resource) -> Iterator[tuple[Resource, dict[str, Json], bool]]:
    """Where a resource's settings are written, the properties that override them there, and whether they surely apply.

    A launch template claims nothing until something is launched from it, and a group may launch nothing.
    """
    if resource.type != LAUNCH_TEMPLATE:
        yield resource, {}, True
    launch, own = subject.launches.get(resource.name), resource.properties
    if launch and not own.keys() & {"NetworkInterfaces", "PrivateIpAddress", "Ipv6Addresses"}:
        yield launch.source, own, launch.is_latest and resource.type == "AWS::EC2::Instance"


def _is_multi_attach(subject: Subject, volume: Json) -> bool | None:
    """None if that is not known, as for a volume from outside the template."""
    if (resource := subject.target(volume)) and resource.type == "AWS::EC2::Volume":
        enabled = subject.value(resource.properties.get("MultiAttachEnabled"))
        return None if isinstance(enabled, Symbol) else str(enabled).lower() == TRUE
    return None


class _Spot(NamedTuple):
    """A node of a resource. `holders` are the mappings around it, from the nearest."""

    path: Path
    node: Json
    guards: Guards
    holders: tuple[dict[str, Json], ...]


def _follow(subject: Subject, spot: _Spot, steps: list[str]) -> Iterator[_Spot]:
    """The nodes that the steps lead to, through each branch of an `Fn::If` that may be taken."""
    path, node, guards, holders = spot
    if function_name(node) == "Fn::If":
        match node["Fn::If"]:
            case [condition, _, _] as arguments:
                holds = subject.holds(condition)
                for index, branch in ((1, TRUE), (2, FALSE)):
                    if holds == branch or isinstance(holds, Symbol):
                        needed = guards if holds == branch else guards | {(holds, branch == TRUE)}
                        yield from _follow(
                            subject, _Spot((*path, "Fn::If", index), arguments[index], needed, holders), steps
                        )
    elif not steps:
        yield spot
    elif steps[0] == "*" and isinstance(node, list | dict) and not function_name(node):
        for index, item in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _follow(subject, _Spot((*path, index), item, guards, holders), steps[1:])
    elif isinstance(node, dict) and steps[0] in node:
        yield from _follow(subject, _Spot((*path, steps[0]), node[steps[0]], guards, (node, *holders)), steps[1:])


def _nearest(subject: Subject, holders: Iterable[dict[str, Json]], field: str) -> Json:
    """A switch that is off is as good as left out."""
    name = field.removesuffix("?")
    value = next((subject.value(holder[name]) for holder in holders if name in holder), None)
    return None if value == FALSE else value
