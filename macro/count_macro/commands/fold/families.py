"""The candidates: entries that a loop may replace, and those among them whose names differ only in a key or two."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import permutations
from typing import TypeAlias, TypeVar

from ...core.diagnostics import Path
from ...core.templates import FOREIGN_LOOP, holds_key, is_resource, is_sam, names_used, rewrite, walk
from ...core.values import Json, encode, function_name, is_record
from ...documents.local_paths import images, local_paths
from ...engine.syntax.loops import LOOPED_SECTIONS, is_inner_loop, is_named_loop
from .editing.spans import Span

T = TypeVar("T")
Words: TypeAlias = tuple[str, ...]
Row: TypeAlias = tuple[int, ...]  # A copy's position on each level.
Pattern: TypeAlias = tuple[str | int, ...]  # The words of a name, with a level's number in place of its key.

_WORD = re.compile(r"I[Pp][Vv][46]|[A-Z]+s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_NAME = re.compile(r"[A-Za-z0-9]{1,255}")
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]")
_MOST_KEY_WORDS = 4
_SECOND_KEYS = ("2", "B", "b")  # After these, a name without a key may be the first.
_BUILT = ("AWS::Lambda::Function", "AWS::Lambda::LayerVersion")
_ANCHORS = "Anchors and aliases are left as they are."
_INCLUDES = "An Fn::Transform in it runs before the macro."
_SAM = "The SAM CLI reads it before the macro runs, and would not see the copies."
_MODULE = "CloudFormation makes a module's resources from it."


@dataclass(frozen=True, eq=False)
class Member:
    """An entry of a section, or an item of a list."""

    section: str
    name: str
    span: Span

    @property
    def value(self) -> Json:
        return self.span.value

    @property
    def kind(self) -> str:
        """Only members of one kind can share a loop."""
        return str(self.value["Type"]) if self.section == "Resources" else self.section

    @cached_property
    def shape(self) -> int:
        """Equal for members that differ only in their scalars and references."""
        return hash(_shape(self.value))

    @cached_property
    def references(self) -> list[str]:
        """The resources and parameters that it names."""
        needs = self.value.get("DependsOn") if isinstance(self.value, dict) else None
        names = [name for _, node in walk(self.value) if isinstance(node, dict) for name in names_used(node)]
        names += [name for name in (needs if isinstance(needs, list) else [needs]) if isinstance(name, str)]
        return list(dict.fromkeys(name.partition(".")[0] for name in names))

    @cached_property
    def local_paths(self) -> list[Path]:
        """The places that packaging reads from this machine, absolute paths and local images included."""
        entry = rewrite(self.value, lambda _, node: f"./{node}" if _is_absolute(node) else node)
        local_images = [path for path, image in images(entry) if ".dkr.ecr." not in image]
        return [path for path, _ in local_paths(entry)] + local_images

    @cached_property
    def odd_scalars(self) -> set[tuple[Path, str]]:
        """Such as `13.10`, `0644` and `no`, which say more to a person, and perhaps to another reader, than to ours."""
        leaves = ((path, node) for path, node in walk(self.value) if isinstance(node, int | float))
        spans = ((path, reduce(Span.__getitem__, path, self.span)) for path, _ in leaves)
        written = ((path, span.text[span.content : span.end], span.value) for path, span in spans)
        return {(path, text) for path, text, value in written if text.lower() != encode(value)}

    @cached_property
    def is_looped(self) -> bool:
        return is_named_loop(self.section, self.value)

    @cached_property
    def holds_loop(self) -> bool:
        return any(is_inner_loop(node, path[-1] if path else None) for path, node in walk(self.value))

    @cached_property
    def obstacle(self) -> str | None:
        """Why no loop may be written in or around this entry, however it would expand."""
        if self.span.uses_anchors:
            return _ANCHORS
        if holds_key(self.value, "Fn::Transform"):
            return _INCLUDES
        if is_sam(self.value) or (self.kind in _BUILT and self.local_paths):
            return _SAM
        return _MODULE if self.kind.endswith("::MODULE") else None


def entries(root: Span) -> Iterator[Member]:
    """The well-formed entries of the sections that can hold loops, conditions first and outputs last."""
    for section in LOOPED_SECTIONS:
        if section in root.children and can_remove_from(root[section]):
            for name, span in root[section].children.items():
                is_entry = is_resource(span.value) if section == "Resources" else isinstance(span.value, dict)
                if is_entry and span.value and isinstance(name, str) and not name.startswith((FOREIGN_LOOP, "Fn::")):
                    yield Member(section, name, span)


def by_kind(members: Iterable[Member]) -> dict[str, list[Member]]:
    groups = defaultdict(list)
    for member in members:
        groups[member.kind].append(member)
    return groups


def can_remove_from(container: Span) -> bool:
    """Between brackets, a comment belongs to no one entry."""
    is_anchored = "&" in container.text[container.start : container.content]
    return not is_anchored and not (container.is_flow and container.lines > 1 and container.comments)


@dataclass(frozen=True)
class Family:
    """`keys` holds each level's keys as the names spell them. A member whose name is off the pattern is kept."""

    pattern: Pattern
    keys: tuple[Words, ...]
    rows: tuple[tuple[Row, Member], ...]

    @cached_property
    def members(self) -> list[Member]:
        """In the file's order."""
        return sorted((member for _, member in self.rows), key=lambda member: member.span.start)

    @property
    def section(self) -> str:
        return self.members[0].section

    @property
    def stem(self) -> str:
        return "".join(part for part in self.pattern if isinstance(part, str))

    @cached_property
    def kept(self) -> dict[Row, str]:
        return {row: member.name for row, member in self.rows if member.name != self.name_at(row)}

    @cached_property
    def key_sets(self) -> frozenset[frozenset[str]]:
        return frozenset(map(frozenset, self.keys))

    def name_at(self, row: Row) -> str:
        return "".join(part if isinstance(part, str) else self.keys[part][row[part]] for part in self.pattern)

    def arranged(self, keys: tuple[Words, ...]) -> "Family":
        """The same family with its levels and keys in another order."""
        levels = range(len(keys))
        order = next(
            order for order in permutations(levels) if all(set(self.keys[order[n]]) == set(keys[n]) for n in levels)
        )
        places = [{key: place for place, key in enumerate(level)} for level in keys]
        rows = {tuple(places[n][self.keys[old][row[old]]] for n, old in enumerate(order)): m for row, m in self.rows}
        pattern = tuple(part if isinstance(part, str) else order.index(part) for part in self.pattern)
        return Family(pattern, keys, tuple(sorted(rows.items(), key=lambda item: item[0])))


def words_of(text: str) -> Words:
    return tuple(_WORD.findall(text))


def find_families(members: list[Member]) -> list[Family]:
    """Every family among members of one kind. Families overlap, and most will not make a good loop."""
    names = _split_names([member for member in members if _NAME.fullmatch(member.name)])
    gists = {member: _gist(member) for member in members}
    by_name = {member.name: member for member in members}

    def likeness(member: Member, *keys: str) -> Hashable:
        own = {word.lower() for key in keys for word in (key, *words_of(key))}
        return member.shape, tuple(word for word in gists[member] if word not in own)

    found: dict[frozenset[Member], Family] = {}
    for (before, after), keyed in _by_affixes(names.items()):
        seconds = ({member: key[0]} for member, key in keyed.items() if len(key) == 1 and key[0] in _SECOND_KEYS)
        for subset in (*_subsets(keyed, lambda member, _: member.shape, likeness), *seconds):
            for family in _one_level(before, after, subset, by_name):
                found.setdefault(frozenset(family.members), family)
    by_keys = defaultdict(list)
    for family in found.values():
        by_keys[family.key_sets].append(family)

    def rows_likeness(family: Family, key: str) -> Hashable:
        return frozenset(likeness(member, key, family.keys[0][row[0]]) for row, member in family.rows)

    products: dict[frozenset[Member], Family] = {}
    for alike in by_keys.values():
        marked = ((family, tuple(map(_marked, family.pattern))) for family in alike)
        for (before, after), lines in _by_affixes(marked):
            for chosen in _subsets(lines, lambda family, _: family.members[-1].shape, rows_likeness):
                if (product := _two_levels(before, after, chosen)) is not None:
                    products.setdefault(frozenset(product.members), product)
    return [*products.values(), *found.values()]


def _is_absolute(node: Json) -> bool:
    return isinstance(node, str) and bool(_ABSOLUTE.match(node))


def _shape(node: Json) -> object:
    if isinstance(node, list):
        return tuple(map(_shape, node))
    if is_record(node) or function_name(node) not in (None, "Ref", "Fn::GetAtt"):
        return frozenset((key, _shape(value)) for key, value in node.items())
    return None


def _split_names(members: list[Member]) -> dict[Member, Words]:
    """`NATA` is one word, unless there is a `NATB` too."""
    split = {member: words_of(member.name) for member in members}
    known = set(split.values())

    def parted(words: Words) -> Iterator[str]:
        for index, word in enumerate(words):
            series = {(*words[:index], word[:-1] + letter, *words[index + 1 :]) for letter in "AB"}
            yield from (word[:-1], word[-1]) if len(word) > 1 and word.isupper() and series <= known else (word,)

    return {member: tuple(parted(words)) for member, words in split.items()}


def _gist(member: Member) -> Words:
    """Its words, without the numbers and letters that tell copies apart."""
    return tuple(word.lower() for word in _WORD.findall(encode(member.value)) if len(word) > 1 and not word.isdigit())


def _marked(part: str | int) -> str:
    return part if isinstance(part, str) else ""


def _by_affixes(named: Iterable[tuple[T, Words]]) -> Iterator[tuple[tuple[Words, Words], dict[T, Words]]]:
    """For each prefix and suffix that names share, what stands between them. A key has no empty word."""
    groups: dict[tuple[Words, Words], dict[T, Words]] = defaultdict(dict)
    for thing, words in named:
        for start in range(len(words)):
            for end in range(start + 1, min(len(words), start + _MOST_KEY_WORDS) + 1):
                if all(words[start:end]) and any(words[:start] + words[end:]):
                    groups[words[:start], words[end:]][thing] = words[start:end]
    return iter(groups.items())


def _subsets(keyed: dict[T, Words], *measures: Callable[[T, str], Hashable]) -> Iterator[dict[T, str]]:
    """The group and its parts whose keys are of one sort, and of those the parts that each measure finds equal."""
    if len(keyed) < 2:
        return
    for group in _parts(keyed, lambda _, key: None, lambda _, key: _sort_of(key)):
        for part in _parts(group, lambda _, key: None, *measures):
            # Where all keys share a first or last word, the longer prefix or suffix has the same group.
            if all(len({key[end] for key in part.values()}) > 1 for end in (0, -1)):
                yield {thing: "".join(key) for thing, key in part.items()}


def _parts(keyed: dict[T, Words], *measures: Callable[[T, str], Hashable]) -> list[dict[T, Words]]:
    found: dict[object, dict[T, Words]] = {}
    for measure in measures:
        groups: dict[Hashable, dict[T, Words]] = defaultdict(dict)
        for thing, key in keyed.items():
            groups[measure(thing, "".join(key))][thing] = key
        found |= {tuple(map(id, group)): group for group in groups.values() if len(group) > 1}
    return list(found.values())


def _sort_of(key: str) -> str:
    return "number" if key.isdigit() else "letter" if len(key) == 1 else "word" if len(words_of(key)) == 1 else "words"


def _in_order(keys: Iterable[str]) -> Words:
    """Numbers and letters are sorted. Words stay in the file's order."""
    keys = tuple(keys)
    if all(key.isdigit() for key in keys):
        return tuple(sorted(keys, key=int))
    return tuple(sorted(keys)) if all(len(key) == 1 for key in keys) else keys


def _one_level(before: Words, after: Words, keyed: dict[Member, str], by_name: dict[str, Member]) -> Iterator[Family]:
    by_key = {key: member for member, key in keyed.items()}
    choices, first = [by_key] * (len(by_key) > 1), _in_order(by_key)[0]
    unnumbered = by_name.get("".join(before + after))
    if unnumbered and first in _SECOND_KEYS and len({_sort_of(key) for key in by_key}) == 1:
        choices.append({chr(ord(first) - 1): unnumbered} | by_key)
    for choice in choices:
        keys = _in_order(choice)
        yield Family((*before, 0, *after), (keys,), tuple(((place,), choice[key]) for place, key in enumerate(keys)))


def _two_levels(before: Words, after: Words, lines: dict[Family, str]) -> Family | None:
    """Families with the same keys, whose patterns differ in a second key. The first in the name is the outer one."""
    by_key = {key: family for family, key in lines.items()}
    if len(by_key) < len(lines):
        return None
    own, others = next(iter(lines)).keys[0], _in_order(by_key)
    rows = tuple(
        ((row[0], place), member)
        for place, key in enumerate(others)
        for row, member in by_key[key].arranged((own,)).rows
    )
    if len({member for _, member in rows}) < len(rows):
        return None
    pattern = (*(word or 0 for word in before), 1, *(word or 0 for word in after))
    return Family(pattern, (own, others), rows).arranged((own, others) if "" in before else (others, own))
