"""Names for a loop, its variables and its key. None of them is deployed."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import chain

from ...core.templates import holds_key, walk
from ...documents.document import Document
from ...engine.logical_ids import pascal
from ...engine.syntax.loops import DEFAULT_VARIABLE, LOOPED_SECTIONS
from .bodies import Body, numbered
from .families import Family
from .formulas import DraftLevel
from .members import shared_names, words_of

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
        self._taken["Resources"].update(document.section("Parameters"), shared_names(document.tree))

    def named(self, family: Family) -> Family:
        taken = self._taken[family.section]
        name = next(name for name in _loop_names(family) if name not in taken or self._is_own(name, family))
        taken.add(name)
        return replace(family, loop_name=name)

    def _is_own(self, name: str, family: Family) -> bool:
        """A loop may have the name of a copy that it keeps, if no resource mentions that."""
        if name not in family.kept.values() or family.section == "Conditions":
            return False
        mention = re.compile(rf"(?<![\w:]){name}(?![\w:])")
        texts = (node for _, node in walk(self._resources) if isinstance(node, str))
        return family.section == "Outputs" or not any(map(mention.search, texts))


def variable_names(family: Family, body: Body, known: list[str], taken: Container[str]) -> list[str]:
    """For each level, the variable that it is `known` by, or else what its keys are or fill.

    A lone level of which that cannot be told stays `Each`.
    """
    names = list(known)
    for index, level in enumerate(body.levels):
        is_lone = len(body.levels) == 1
        if not names[index] or (names[index] == DEFAULT_VARIABLE and not is_lone):
            wishes = [wish for wish in _wishes(family, index, body) if _is_telling(wish)]
            if is_lone:
                wishes.append(DEFAULT_VARIABLE)
            names[index] = first_free(wishes, taken, (family.name, *names, *level.keys))
    return names


def table_name(level: DraftLevel, loop_names: list[str], taken: Container[str]) -> str:
    """The plural of the variable, or else of the words that the names of the loops share."""
    shortest = words_of(min(loop_names, key=len))
    shared = [word for word in shortest if all(word in words_of(name) for name in loop_names)]
    noun = level.variable if level.variable != DEFAULT_VARIABLE else "".join(shared or shortest)
    if re.search(r"(ss|us|x|ch|sh)$", noun):
        plural = f"{noun}es"
    else:
        plural = re.sub(r"(?<![aeiou])y$", "ie", noun).removesuffix("s") + "s"
    return next(name for name in chain([plural], numbered(f"{noun}Items")) if name not in taken)


def item_variable(level: DraftLevel, taken: Container[str], *, in_loop: bool) -> str:
    """Inside another loop, a list's loop cannot be sure of `Each`."""
    if not in_loop:
        return first_free([DEFAULT_VARIABLE], taken)
    if level.has_keys:
        return first_free(["Number"], taken)
    return first_free([name for name in level.fields if len(level.fields) == 1 and _is_telling(name)], taken)


def key_field(level: DraftLevel) -> str:
    """The field in which a level's records hold their key. Empty if its items need not be records."""
    wishes = ["Number" if level.is_numbered else "Name", "Id", "Label"]
    return first_free(wishes, level.fields) if level.fields else ""


def first_free(wishes: list[str], taken: Container[str], also_taken: Container[object] = ()) -> str:
    names = chain(wishes, numbered("Item"))
    return next(name for name in names if name not in taken and name not in also_taken)


def _loop_names(family: Family) -> Iterator[str]:
    yield family.stem
    if family.section == "Resources":
        noun = pascal(family.members[0].kind.rpartition("::")[2])
        if {word.lower() for word in words_of(noun)}.isdisjoint(word.lower() for word in words_of(family.stem)):
            yield family.stem + noun
    yield from numbered(f"{family.stem}Loop")


def _is_telling(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and name not in _VAGUE


def _wishes(family: Family, index: int, body: Body) -> Iterator[str]:
    """Names for the variable of one level, the best first."""
    level, keys = body.levels[index], family.keys[index]
    if level.is_series and _picks_zone(body):
        yield "Zone"
    if not (level.fields or level.is_series):
        yield from (pascal(label) for filled, label in body.fills if filled == index)
    yield from (name for name, words in _VOCABULARY.items() if all(key.lower() in words.split() for key in keys))
    if len(body.levels) == 1:
        return  # It can be `Each`, which is better than the vague names below.
    place = family.pattern.index(index)
    if level.is_numbered and 0 < place < len(family.pattern) - 1:
        yield str(family.pattern[place - 1])  # The Node of Node1Alarm.
    if level.is_numbered or _NUMBER_WORDS.issuperset(keys):
        yield "Number"
    elif level.is_series:
        yield "Letter" if _ZONAL.isdisjoint(family.pattern) else "Zone"
    yield from ("Kind", "Variant")


def _picks_zone(body: Body) -> bool:
    if any("AvailabilityZone" in hole.path for hole in body.outline.holes):
        return True
    return body.formulas.uses_position and holds_key(body.tree, "Fn::GetAZs")
