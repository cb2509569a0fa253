"""What a resource takes that only one can have: a name, an address range, a priority, an attachment.

`check` compares the claims of copies, and `plan` those of the resources that come with those that go. The table is
`exclusives.toml`.
"""

import ipaddress
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeVar

from ..core.diagnostics import Path
from ..core.templates import children_of, descend
from ..core.values import Json, function_name
from ..documents.toml import read_beside
from .resolver import FALSE, TRUE
from .schemas import provider_schema
from .symbols import Symbol

T = TypeVar("T")
Guards = frozenset[tuple[Symbol, bool]]  # How the conditions that are not known must come out.
Network = ipaddress.IPv4Network | ipaddress.IPv6Network
OUTPUT = "Output"  # In place of a type. The output itself stands for the properties.
_SCOPE_ENDINGS = ("Id", "Identifier", "Arn", "ARN", "Name", "Scope", "Namespace")


@dataclass(frozen=True, eq=False)
class Exclusive:
    """A kind of thing that only one resource can have. `exclusives.toml` explains the fields."""

    thing: str
    places: dict[str, list[str]]
    scope: Iterable[str] = ()
    is_refused: bool = True
    is_range: bool = False
    is_name: bool = False
    way_out: str = ""


_TABLE = read_beside(__file__, "exclusives.toml")
NAMES: dict[str, list[str]] = _TABLE["names"]
EXCLUSIVES = [Exclusive(**row) for row in _TABLE["exclusives"]]
_EXPORT = Exclusive("export name", {OUTPUT: ["Export.Name"]}, is_name=True)


class Claim(NamedTuple):
    """One resource's hold on an exclusive thing.

    `path` leads there from `Properties`. `is_sure` says that a second claim must fail. `guards` are the undecided
    `Fn::If`s on the way. `network` is set for an address range that is known.
    """

    exclusive: Exclusive
    path: Path
    value: Json
    scope: str
    is_sure: bool
    guards: Guards
    network: Network | None

    @property
    def field(self) -> str:
        return next(step for step in reversed(self.path) if isinstance(step, str) and step != "Fn::If")

    @property
    def key(self) -> tuple[Exclusive, str, str]:
        """Equal for claims that may meet: those on one thing, or on any known ranges in one scope."""
        value = f"IPv{self.network.version}" if self.network else repr(self.value)
        return self.exclusive, self.scope, value

    def meets(self, other: "Claim") -> bool:
        if self.key != other.key:
            return False
        return self.network is None or other.network is None or self.network.overlaps(other.network)


class _Spot(NamedTuple):
    """A node among a resource's properties. `holders` are the mappings around it, from the nearest."""

    path: Path
    node: Json
    guards: Guards
    holders: tuple[dict[str, Json], ...]


def _as_it_is(value: Json) -> Json:
    return value


def claims_of(
    kind: str,
    properties: Json,
    region: str | None,
    *,
    resolve: Callable[[Json], Json] = _as_it_is,
    holds: Callable[[Json], Json] = _as_it_is,
    overrides: Json = None,
    use_schemas: bool = True,
) -> Iterator[Claim]:
    """The claims in a resource's resolved properties, or in its written ones if `resolve` and `holds` can read those.

    `overrides` are another resource's properties that come first in the scope, as an instance's do before its launch
    template's. Without `use_schemas`, only the names in the table are known, and cfn-lint is not imported.
    """
    kind = kind.removeprefix("AWS::")
    for exclusive in _exclusives_of(kind, region, use_schemas):
        for place in exclusive.places[kind]:
            for spot in _follow(_Spot((), properties, frozenset(), ()), place.split("."), holds):
                value = resolve(spot.node)
                if not value:
                    continue
                scope = {field: _nearest(field, (overrides, *spot.holders), resolve) for field in exclusive.scope}
                is_scoped = all(found or field.endswith("?") for field, found in scope.items())
                network = _network(value) if exclusive.is_range else None
                is_sure = exclusive.is_refused and is_scoped
                yield Claim(exclusive, spot.path, value, repr(scope), is_sure, spot.guards, network)


def rivals(owned: Iterable[tuple[T, Claim]]) -> Iterator[list[tuple[T, Claim]]]:
    """Groups claims on the same thing, in their order and without comparing every pair.

    Two ranges are apart or one holds the other, so a range joins the group of the widest one that holds it.
    """
    owned = list(owned)
    ranges = {(claim.key, claim.network) for _, claim in owned if claim.network}
    groups = defaultdict(list)
    for owner, claim in owned:
        widest = None
        if claim.network:
            wider = (claim.network.supernet(new_prefix=length) for length in range(claim.network.prefixlen + 1))
            widest = next(network for network in wider if (claim.key, network) in ranges)
        groups[claim.key, widest].append((owner, claim))
    return (group for group in groups.values() if len(group) > 1)


@cache
def _exclusives_of(kind: str, region: str | None, use_schemas: bool) -> list[Exclusive]:
    exclusives = [exclusive for exclusive in (*EXCLUSIVES, _EXPORT) if kind in exclusive.places]
    fields = NAMES.get(kind, [])
    is_unique = True
    if use_schemas and kind not in NAMES and "::" in kind:
        fields, is_unique = _name_in_schema(f"AWS::{kind}", region)
    if fields:
        scope = [f"{field}?" for field in fields[1:]]
        exclusives.append(Exclusive("name", {kind: fields[:1]}, scope, is_refused=is_unique, is_name=True))
    return exclusives


def _name_in_schema(kind: str, region: str | None) -> tuple[list[str], bool]:
    """The property that names such a resource and those of its scope, and whether the name is known to be unique."""
    schema = provider_schema(kind, region)
    if schema is None:
        return [], False

    def listed(key: str) -> list[str]:
        return [pointer.removeprefix("/properties/").replace("/", ".") for pointer in schema.get(key, ())]

    identifier, fixed = listed("primaryIdentifier"), listed("createOnlyProperties")
    own_names = (f"{kind.rpartition('::')[2]}Name", "Name")
    if identifier and set(identifier).isdisjoint(listed("readOnlyProperties")):
        name = next((field for field in identifier if field in own_names), identifier[-1])
        return [name, *(field for field in identifier if field != name)], True
    for name in own_names:
        if name in fixed:
            return [name, *(field for field in fixed if field != name and field.endswith(_SCOPE_ENDINGS))], False
    return [], False


def _follow(spot: _Spot, steps: list[str], holds: Callable[[Json], Json]) -> Iterator[_Spot]:
    """The nodes that the steps lead to, through each branch of an `Fn::If` that may be taken."""
    path, node, guards, holders = spot
    match node:
        case {"Fn::If": [condition, _, _] as arguments}:
            outcome = holds(condition)
            for index, branch in ((1, TRUE), (2, FALSE)):
                taken = _Spot((*path, "Fn::If", index), arguments[index], guards, holders)
                if isinstance(outcome, Symbol):
                    yield from _follow(taken._replace(guards=guards | {(outcome, branch == TRUE)}), steps, holds)
                elif outcome == branch:
                    yield from _follow(taken, steps, holds)
        case _ if not steps:
            yield spot
        case list() | dict() if steps[0] == "*" and not function_name(node):
            for index, item in children_of(node):
                yield from _follow(_Spot((*path, index), item, guards, holders), steps[1:], holds)
        case dict() if steps[0] in node:
            yield from _follow(_Spot((*path, steps[0]), node[steps[0]], guards, (node, *holders)), steps[1:], holds)


def _nearest(field: str, holders: Iterable[Json], resolve: Callable[[Json], Json]) -> Json:
    """The value of a property of the scope. A switch that is off is as good as left out."""
    first, *rest = field.removesuffix("?").split(".")
    for holder in holders:
        if isinstance(holder, dict) and first in holder:
            value, missing = descend(resolve(holder[first]), tuple(rest))
            is_absent = missing and not isinstance(value, Symbol)
            return None if is_absent or value == FALSE else value
    return None


def _network(value: Json) -> Network | None:
    try:
        return ipaddress.ip_network(value, strict=False) if isinstance(value, str) else None
    except ValueError:
        return None
