"""Finds copies that share what only one resource can have: a name, an address, a priority, an attachment."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ...analysis.exclusives import OUTPUT, Claim, Guards, claims_of, rivals
from ...analysis.resolver import FALSE, TRUE
from ...analysis.symbols import Symbol
from ...core.diagnostics import Path
from ...core.templates import section
from ...core.values import Json
from ...reporting.findings import Finding
from .subject import LAUNCH_TEMPLATE, Resource, Subject, listed

_INTERFACE_SETTINGS = ("NetworkInterfaces", "PrivateIpAddress", "Ipv6Addresses")


class Stack(NamedTuple):
    """One stack of a tree. `is_copy` says that a loop makes it, or a stack above it, and `guards` when it exists."""

    subject: Subject
    is_copy: bool = False
    guards: Guards = frozenset()


class _Owner(NamedTuple):
    """The resource or output that makes a claim. `place` is where that is written, perhaps in a launch template."""

    stack: Stack
    entry: tuple[str, str]
    place: Path

    @property
    def name(self) -> str:
        return self.stack.subject.prefix + self.entry[1]

    @property
    def is_copy(self) -> bool:
        return self.stack.is_copy or self.entry in self.stack.subject.origins


_Rivals = list[tuple[_Owner, Claim]]


def guards_of(present: Json) -> Guards:
    return frozenset() if present == TRUE else frozenset([(present, True)])


def shared_values(subject: Subject) -> Iterator[Finding]:
    """A copy may clash with one of its own loop, with one of another, or with a plain resource."""
    for group in rivals(_claims(Stack(subject))) if subject.origins else ():
        yield from _clash(group)


def values_across(stacks: list[Stack]) -> Iterator[Finding]:
    """The clashes that no stack of a tree has by itself."""
    for group in rivals(owned for stack in stacks for owned in _claims(stack)):
        if len({owner.stack.subject for owner, _ in group}) > 1:
            yield from _repeated_name(group) if group[0][1].exclusive.is_name else _clash(group)


def _clash(group: _Rivals) -> Iterator[Finding]:
    exclusive = group[0][1].exclusive
    # A name is an error under an unknown condition too, since it is given whenever the copies exist.
    sure = [(owner, claim) for owner, claim in group if claim.is_sure and (exclusive.is_name or not claim.guards)]
    certain = _contest(sure)
    contest = certain or _contest(group)
    if not contest:
        return
    owner, claim = next(rival for rival in reversed(contest) if rival[0].is_copy)
    subject, names = owner.stack.subject, list(dict.fromkeys(owner.name for owner, _ in contest))
    same = "the same" if len({repr(claim.value) for _, claim in contest}) == 1 else "an overlapping"
    cause = f"{listed(names)} {'would' if certain else 'may'} have {same} {claim.field}"
    rule = "shared-value" if certain else "contested-value"
    if not exclusive.is_name:
        cause += f", but each {exclusive.thing} can go to only one."
    elif certain:
        rule = "shared-name"
        cause = f"{cause}, which must be unique."
    else:
        cause += ", which may have to be unique."
    yield subject.value_finding(
        rule, owner.place + claim.path, cause, f"{_fix(owner, claim)} {exclusive.way_out}".strip()
    )


def _contest(group: _Rivals) -> _Rivals:
    """Claims that hold together, with a copy's among them. Under different unknown conditions, two never meet."""
    by_guards: dict[Guards, _Rivals] = defaultdict(list)
    for owner, claim in group:
        by_guards[claim.guards].append((owner, claim))
    for guards in by_guards:
        together = [rival for others, found in by_guards.items() if others <= guards for rival in found]
        if together[0][1].network:
            together = next(rivals(together), [])
        if len({owner.name for owner, _ in together}) > 1 and any(owner.is_copy for owner, _ in together):
            return together
    return []


def _fix(owner: _Owner, claim: Claim) -> str:
    origins = owner.stack.subject.origins
    if owner.entry not in origins:
        return "Give each its own, through a parameter that differs by stack."
    if owner.stack.subject.expansion.record_path(owner.place + claim.path):
        return "Give each record a value of its own."
    if claim.exclusive.is_name and claim.field.endswith(("Name", "Identifier")):
        return "Put the loop's variable in it, as in name-${Each}."
    how = "compute it from the loop's variable, or refer to a resource that is looped alike."
    if owner.place[:2] not in origins:
        return f"Give {owner.place[1]} `ForEach: {{Like: {origins[owner.entry].loop}}}`. Then give each its own: {how}"
    return f"Give each its own: {how}"


def _repeated_name(group: _Rivals) -> Iterator[Finding]:
    """A name that one place of a nested template gives in several of its stacks."""
    by_place: dict[tuple[object, ...], dict[str, tuple[_Owner, Claim]]] = defaultdict(dict)
    for owner, claim in group:
        subject = owner.stack.subject
        place = subject.document.name, subject.expansion.source_path(owner.place), claim.guards
        by_place[place][subject.prefix.removesuffix("/")] = owner, claim
    for stacks in by_place.values():
        if len(stacks) > 1:
            owner, claim = next(iter(stacks.values()))
            cause = f"The nested stacks {listed(list(stacks))} would have the same {claim.field} here."
            fix = "Put a parameter that differs by stack in it, or ${AWS::StackName}."
            yield owner.stack.subject.finding("repeated-name", owner.place + claim.path, cause, fix)


def _claims(stack: Stack) -> Iterator[tuple[_Owner, Claim]]:
    subject = stack.subject
    read = partial(
        claims_of, region=subject.region, resolve=subject.value, holds=subject.holds, use_schemas=subject.use_schemas
    )
    for resource in subject.resources.values():
        guards = stack.guards | guards_of(resource.present)
        for holder, surely_applies in _holders(subject, resource):
            owner = _Owner(stack, ("Resources", resource.name), (*holder.path, "Properties"))
            is_own = holder is resource
            for claim in read(holder.type, holder.properties, overrides=None if is_own else resource.properties):
                # A launch template keeps its name, and claims the rest for what is launched from it.
                if holder.type == LAUNCH_TEMPLATE and claim.exclusive.is_name != is_own:
                    continue
                is_shareable = claim.exclusive.thing == "volume" and _is_multi_attach(subject, claim.value)
                if not is_shareable:
                    is_sure = claim.is_sure and surely_applies and is_shareable is not None
                    yield owner, claim._replace(is_sure=is_sure, guards=guards | claim.guards)
    for name, output in section(subject.expansion.template, "Outputs").items():
        present = subject.holds(output.get("Condition")) if isinstance(output, dict) else FALSE
        for claim in read(OUTPUT, output) if present != FALSE else ():
            guards = stack.guards | guards_of(present) | claim.guards
            yield _Owner(stack, ("Outputs", name), ("Outputs", name)), claim._replace(guards=guards)


def _holders(subject: Subject, resource: Resource) -> Iterator[tuple[Resource, bool]]:
    """Where a resource's settings are written, and whether they surely apply. A group may launch nothing."""
    yield resource, True
    launch = subject.launches.get(resource.name)
    if launch and launch.source.type == LAUNCH_TEMPLATE and resource.properties.keys().isdisjoint(_INTERFACE_SETTINGS):
        yield launch.source, launch.is_latest and resource.type == "AWS::EC2::Instance"


def _is_multi_attach(subject: Subject, volume: Json) -> bool | None:
    """None if that is not known, as for a volume from outside the template."""
    resource = subject.target(volume)
    if resource is None or resource.type != "AWS::EC2::Volume":
        return None
    enabled = subject.value(resource.properties.get("MultiAttachEnabled"))
    return None if isinstance(enabled, Symbol) else str(enabled).lower() == TRUE
