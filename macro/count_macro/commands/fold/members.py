"""The entries and list items that a loop may replace."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from ...core.diagnostics import Path
from ...core.templates import FOREIGN_LOOP, holds_key, is_resource, is_sam, names_used, rewrite, section, walk
from ...core.values import Json, encode, function_name, is_record
from ...documents.local_paths import images, local_paths
from ...engine.syntax.loops import LOOPED_SECTIONS, LOOPS, is_inner_loop, is_named_loop, shared_block
from .editing.spans import Span

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

_WORD = re.compile(r"I[Pp][Vv][46]|[A-Z]+s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]")
_BUILT = ("AWS::Lambda::Function", "AWS::Lambda::LayerVersion")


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
    def words(self) -> list[str]:
        """In lower case, and without the numbers and single letters that tell copies apart."""
        return [word.lower() for word in words_of(encode(self.value)) if len(word) > 1 and not word.isdigit()]

    @cached_property
    def references(self) -> list[str]:
        """The resources and parameters that it names."""
        names = [name for _, node in walk(self.value) if isinstance(node, dict) for name in names_used(node)]
        names += [name for _, name in walk(self.value.get("DependsOn")) if isinstance(name, str)]
        return [name.partition(".")[0] for name in names]

    @cached_property
    def local_paths(self) -> list[Path]:
        """The places that packaging reads from this machine, absolute paths and local images included."""
        entry = rewrite(self.value, _as_relative)
        local_images = [path for path, image in images(entry) if ".dkr.ecr." not in image]
        return [path for path, _ in local_paths(entry)] + local_images

    @cached_property
    def odd_scalars(self) -> set[tuple[Path, str]]:
        """Such as `13.10`, `0644` and `no`, which say more to a person, and perhaps to another reader, than to ours."""
        leaves = {path: self.span.at(path) for path, node in walk(self.value) if isinstance(node, int | float)}
        return {(path, leaf.written) for path, leaf in leaves.items() if leaf.written.lower() != encode(leaf.value)}

    @cached_property
    def is_looped(self) -> bool:
        return is_named_loop(self.section, self.value)

    @cached_property
    def holds_loop(self) -> bool:
        return any(is_inner_loop(node, path[-1] if path else None) for path, node in walk(self.value))

    @cached_property
    def is_editable(self) -> bool:
        """Whether a change to its text changes only this entry, as only the macro will read it."""
        return not (self.span.uses_anchors or holds_key(self.value, "Fn::Transform") or self.kind.endswith("::MODULE"))

    @cached_property
    def obstacle(self) -> str | None:
        """Why no loop may be written in or around this entry, however it would expand."""
        if self.span.uses_anchors:
            return "Anchors and aliases are left as they are."
        if holds_key(self.value, "Fn::Transform"):
            return "An Fn::Transform in it runs before the macro."
        if is_sam(self.value) or (self.kind in _BUILT and self.local_paths):
            return "The SAM CLI reads it before the macro runs, and would not see the copies."
        if self.kind.endswith("::MODULE"):
            return "CloudFormation makes a module's resources from it."
        return None


def entries(root: Span) -> Iterator[Member]:
    """The well-formed entries of the sections that can hold loops, conditions first and outputs last."""
    for kind in LOOPED_SECTIONS:
        if kind in root.children and root[kind].can_lose_entries:
            for name, span in root[kind].children.items():
                is_entry = is_resource(span.value) if kind == "Resources" else isinstance(span.value, dict)
                if is_entry and span.value and isinstance(name, str) and not name.startswith((FOREIGN_LOOP, "Fn::")):
                    yield Member(kind, name, span)


def shared_names(tree: Json) -> set[str]:
    """The names under the template's own `Let` and `Loops`."""
    block = shared_block(tree)
    return {*section(block, "Let"), *section(block, "Loops")}


def has_room_for_loops(root: Span) -> bool:
    """Whether an entry can be added to `Metadata.CountMacro.Loops`, and the macro would then leave no trace of it."""
    mapping = root
    for key in LOOPS:
        if key not in mapping.value:
            return key != "Loops" or "Let" in mapping.value  # Otherwise the block is somebody's data.
        if key not in mapping.children:
            return False
        mapping = mapping[key]
        if not (is_record(mapping.value) and mapping.children and mapping.can_lose_entries):
            return False
    return True


def grouped(things: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for thing in things:
        groups[key(thing)].append(thing)
    return groups


def by_kind(members: Iterable[Member]) -> dict[str, list[Member]]:
    return grouped(members, lambda member: member.kind)


def words_of(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text))


def _as_relative(_: Path, node: Json) -> Json:
    return f"./{node}" if isinstance(node, str) and _ABSOLUTE.match(node) else node


def _shape(node: Json) -> Hashable:
    if isinstance(node, list):
        return tuple(map(_shape, node))
    if is_record(node) or function_name(node) not in (None, "Ref", "Fn::GetAtt"):
        return frozenset((key, _shape(value)) for key, value in node.items())
    return None
