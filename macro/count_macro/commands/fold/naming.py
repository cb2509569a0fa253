"""Names for a loop, its variables and its key. None of them is deployed."""

import re
from collections.abc import Container, Iterator
from itertools import chain, count

from ...core.templates import holds_key, walk
from ...documents.document import Document
from ...engine.logical_ids import pascal
from ...engine.syntax.loops import DEFAULT_VARIABLE, LOOPED_SECTIONS
from .bodies import Body
from .families import Family, words_of
from .formulas import Level
from .references import Targets

_NAME = re.compile(r"[A-Z][A-Za-z0-9]{2,23}")
_VAGUE = frozenset(("Name", "Value", "Key", "Description", "Id", "Type", "Default", "Condition", DEFAULT_VARIABLE))
_VOCABULARY = {
    "Tier": "public private protected isolated web app application data database db",
    "Direction": "in out inbound outbound ingress egress up down",
    "Stage": "dev development test staging stage qa uat prod production",
    "Access": "read write",
    "Bound": "high low min max",
    "Protocol": "http https tcp udp icmp ssh",
    "IpVersion": "ipv4 ipv6",
    "Platform": "linux windows mac",
}
_ZONAL = frozenset(("Subnet", "Route", "AZ", "Az", "Zone", "Nat", "NAT"))
_NUMBER_WORDS = frozenset(("One", "Two", "Three", "Four", "Five", "Six"))


class LoopNames:
    """Hands out names that are free: a loop's name means all copies in `DependsOn`, and one's own in a script."""

    def __init__(self, document: Document) -> None:
        self._resources = document.section("Resources")
        self._taken = {name: set(document.section(name)) for name in LOOPED_SECTIONS}
        self._taken["Resources"].update(document.section("Parameters"))

    def claim(self, family: Family) -> str:
        taken = self._taken[family.section]
        name = next(name for name in _loop_names(family) if name not in taken or self._is_own(name, family))
        taken.add(name)
        return name

    def _is_own(self, name: str, family: Family) -> bool:
        """A loop may have the name of a copy that it keeps, if no resource mentions that."""
        if name not in family.kept.values() or family.section == "Conditions":
            return False
        mention = re.compile(rf"(?<![\w:]){name}(?![\w:])")
        texts = (node for _, node in walk(self._resources) if isinstance(node, str))
        return family.section == "Outputs" or not any(map(mention.search, texts))


def variable_names(family: Family, name: str, body: Body, targets: Targets) -> list[str]:
    """For each level, what its keys are or fill. A lone level of which that cannot be told stays `Each`."""
    names: list[str] = []
    for index, level in enumerate(body.levels):
        fills = [
            pascal(label) for filled, label in body.fills if filled == index and not (level.fields or level.is_series)
        ]
        wishes = [*["Zone"] * _picks_zone(level, body), *fills, *_vocabulary(family.keys[index])]
        if len(body.levels) > 1:
            wishes += [targets.variables.get(frozenset(family.keys[index]), ""), *_generic(family, index, level)]
        wishes = [wish for wish in wishes if _NAME.fullmatch(wish) and wish not in _VAGUE]
        wishes += [DEFAULT_VARIABLE] * (len(body.levels) == 1)
        names.append(_first_free(wishes, targets.taken, (name, *names, *level.keys)))
    return names


def item_variable(level: Level, taken: Container[str], *, in_loop: bool) -> str:
    """Inside another loop, a list's loop cannot be sure of `Each`."""
    own = [name for name in level.fields if len(level.fields) == 1 and _NAME.fullmatch(name) and name not in _VAGUE]
    return _first_free([*own, *["Number"] * level.has_keys] if in_loop else [DEFAULT_VARIABLE], taken, ())


def key_field(level: Level) -> str:
    """The field in which a level's records hold their key. Empty if its items need not be records."""
    wishes = ["Number" if level.is_numbered else "Name", "Id", "Label"]
    return _first_free(wishes, level.fields, ()) if level.fields else ""


def _first_free(wishes: list[str], taken: Container[str], also_taken: Container[object]) -> str:
    names = chain(wishes, ["Item"], (f"Item{number}" for number in count(2)))
    return next(name for name in names if name not in taken and name not in also_taken)


def _loop_names(family: Family) -> Iterator[str]:
    yield family.stem
    if family.section == "Resources":
        noun = pascal(family.members[0].kind.rpartition("::")[2])
        if {word.lower() for word in words_of(noun)}.isdisjoint(word.lower() for word in words_of(family.stem)):
            yield family.stem + noun
    yield f"{family.stem}Loop"
    yield from (f"{family.stem}Loop{number}" for number in count(2))


def _vocabulary(keys: tuple[str, ...]) -> list[str]:
    return [name for name, words in _VOCABULARY.items() if {key.lower() for key in keys} <= set(words.split())]


def _picks_zone(level: Level, body: Body) -> bool:
    picks = any("AvailabilityZone" in hole.path for hole in body.holes)
    return level.is_series and (picks or (body.uses_position and holds_key(body.tree, "Fn::GetAZs")))


def _generic(family: Family, index: int, level: Level) -> Iterator[str]:
    place = family.pattern.index(index)
    if level.is_numbered and 0 < place < len(family.pattern) - 1:
        yield str(family.pattern[place - 1])  # The Node of Node1Alarm.
    if level.is_numbered or _NUMBER_WORDS.issuperset(family.keys[index]):
        yield "Number"
    elif level.is_series:
        yield "Letter" if _ZONAL.isdisjoint(family.pattern) else "Zone"
    yield from ("Kind", "Variant")
