"""Reads YAML or JSON into a Document: plain dicts and lists, as CloudFormation reads them, with their positions."""

import json
import math
import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from ..core.diagnostics import nearest, shorten
from ..core.parameters import is_secret
from ..core.values import Json, scalar_text
from ..reporting.findings import Finding, InputError, Severity
from ..reporting.secrets import SECRET_FIELDS
from .document import Document, Node, Position, Source
from .parsing import MOST_DEPTH, STANDARD, Malformed, end_of, parse_events, refuse_excess, start_of, too_deep, weight_of

# CloudFormation itself reads these. The other known tags are read by the SAM CLI and cfn-lint, and never written.
WRITTEN_TAGS = (
    *("Ref", "Condition", "Base64", "Cidr", "FindInMap", "GetAtt", "GetAZs", "ImportValue", "Join", "Select"),
    *("Split", "Sub", "And", "Equals", "If", "Not", "Or"),
)
KNOWN_TAGS = (
    *WRITTEN_TAGS,
    *("Transform", "Length", "ToJsonString", "GetStackOutput"),
    *("Contains", "EachMemberEquals", "EachMemberIn", "RefAll", "ValueOf", "ValueOfAll"),
)


STDIN = "<stdin>"
MOST_BYTES = 10_000_000
SURROGATE = re.compile("[\ud800-\udfff]")
_MOST_DIGITS = 300
_MOST_NOTES = 100
_MOST_ALIASED = 4_000_000  # An alias weighs what it stands for.
_RESOLVER, _CONSTRUCTOR = yaml.resolver.Resolver(), yaml.constructor.SafeConstructor()
_TEXT_KINDS = ("str", "timestamp", "value", "merge", "yaml")


def read_template(path: str) -> Document:
    """Reads a file, or standard input for `-`. Raises `InputError`."""
    return parse_template(read_text(path), display_name(path))


def parse_template(text: str, name: str) -> Document:
    document = parse_document(text, name)
    if not isinstance(document.tree, dict):
        raise InputError(document.finding((), "A template is a mapping.", "Start it with a section such as Resources."))
    return document


def parse_document(text: str, name: str, *, quote: bool = True) -> Document:
    """Any YAML or JSON value. Without `quote`, no finding shows a line of the text."""
    source = Source(name, text)
    source.quotable_from = 0 if quote else sys.maxsize
    builder = None
    try:
        refuse_excess(source)
        builder = TreeBuilder(source, parse_events(source))
        root = builder.build()
    except Malformed as fault:
        if quote and "noecho" in text.lower():
            # Which text is secret is known only for a Parameters section that was read to its end.
            end = builder.parameters_end if builder else None
            last_mention = source.position(text.lower().rfind("noecho")).line
            source.quotable_from = end + 1 if end is not None and last_mention <= end else sys.maxsize
        raise InputError(source.finding(fault.at, fault.cause, fault.fix)) from None
    notes = [source.finding(note.at, note.cause, note.fix)._replace(severity=note.severity) for note in builder.notes]
    if any(note.severity == "error" for note in notes):
        raise InputError(*notes)
    return Document(source, root, tuple(notes), tuple(builder.aliases))


def read_text(path: str) -> str:
    """The text of a file, or of standard input for `-`."""
    return decode(read_bytes(path), display_name(path))


def read_bytes(path: str) -> bytes:
    name = display_name(path)
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as stream:
            data = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(Finding(name, f"The file cannot be read: {error.strerror}.", "Check the path.")) from None
    if len(data) > MOST_BYTES:
        raise InputError(Finding(name, f"The file is over the limit of {MOST_BYTES:,} bytes.", "Split it."))
    return data


def decode(data: bytes, name: str) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "replace")
        line, column = Source(name, before).position(len(before))
        cause = "The file is not UTF-8 or UTF-16 text."
        raise InputError(Finding(name, cause, "Save it as UTF-8.", line + 1, column + 1)) from None


def display_name(path: str) -> str:
    return STDIN if path == "-" else path


def function_for(tag: str) -> str:
    return tag if tag in ("Ref", "Condition") else f"Fn::{tag}"


class Note(NamedTuple):
    """A fault after which reading goes on."""

    severity: Severity
    at: Position
    cause: str
    fix: str


class TreeBuilder:
    """`parameters_end` is the line where the Parameters section ended, once it has."""

    def __init__(self, source: Source, events: Iterator[Any]) -> None:
        self._source, self._events = source, events
        self._anchors: dict[str, tuple[Node, int]] = {}
        self._weight = self._aliased = 0
        self._notes: dict[Severity, list[Note]] = {"error": [], "warning": []}
        self.parameters_end: int | None = None
        self.aliases: list[Position] = []

    @property
    def notes(self) -> list[Note]:
        return self._notes["error"] + self._notes["warning"]

    def build(self) -> Node:
        first = next(self._events, None)
        if first is None:
            raise Malformed(Position(0, 0), "The file is empty.", "Check the path.")
        root = self._node(first, 0)
        next(self._events, None)  # The parser raises if anything follows.
        return root

    def _note(self, severity: Severity, at: Position, cause: str, fix: str) -> None:
        if len(self._notes[severity]) < _MOST_NOTES:
            self._notes[severity].append(Note(severity, at, cause, fix))

    def _node(self, event: Any, depth: int) -> Node:
        at = start_of(event)
        if isinstance(event, yaml.AliasEvent):
            node = self._alias(event)
        else:
            weight = self._weight
            self._weight += weight_of(event)
            self._anchors.pop(event.anchor, None)
            is_function = event.tag not in (None, "!") and event.tag.startswith("!")
            if isinstance(event, yaml.ScalarEvent):
                node = Node(event.value if is_function else self._scalar(event), at, end_of(event), {})
            else:
                node = self._collection(event, depth + is_function, is_function)
            node = self._function(event.tag[1:], node) if is_function else node
            if event.anchor:
                self._anchors[event.anchor] = node, self._weight - weight
        if depth + node.height > MOST_DEPTH:
            raise too_deep(at)
        return node

    def _alias(self, event: Any) -> Node:
        if event.anchor not in self._anchors:
            cause = "This alias has no anchor that ends before it."
            raise Malformed(start_of(event), cause, "Define the anchor first, or quote text that starts with `*`.")
        self.aliases.append(start_of(event))
        node, weight = self._anchors[event.anchor]
        self._weight += weight
        self._aliased += weight
        if self._aliased > _MOST_ALIASED:
            cause = "The aliases expand to more than CloudFormation's limit of 1 MB."
            raise Malformed(start_of(event), cause, "Use fewer aliases, above all inside other anchors.")
        return node

    def _function(self, tag: str, argument: Node) -> Node:
        if tag not in KNOWN_TAGS and len(self._notes["warning"]) < _MOST_NOTES:
            near = nearest(tag, KNOWN_TAGS)
            fix = f"Did you mean !{near}?" if near else "Quote text that starts with `!`."
            self._note("warning", argument.start, "CloudFormation does not know this tag.", fix)
        if tag == "GetAtt" and isinstance(argument.value, str):
            argument = argument._replace(value=argument.value.split(".", 1), height=1)
        name = function_for(tag)
        children: dict[str | int, tuple[Position, Node]] = {name: (argument.start, argument)}
        return Node({name: argument.value}, argument.start, argument.end, children, argument.height + 1)

    def _scalar(self, event: Any) -> Json:
        kind, text, at = _kind(event), event.value, start_of(event)
        if kind in _TEXT_KINDS:
            if SURROGATE.search(text):
                self._note("error", at, "This text holds half of a surrogate pair.", "Write the whole character.")
            return text
        if kind not in ("int", "float", "bool", "null"):
            raise _unsupported(at)
        if len(text) > _MOST_DIGITS:
            self._note(
                "error", at, f"This number is over the limit of {_MOST_DIGITS} digits.", "Quote it if it is text."
            )
            return text
        try:
            value = getattr(_CONSTRUCTOR, f"construct_yaml_{kind}")(yaml.ScalarNode(STANDARD + kind, text))
        except (ValueError, LookupError, OverflowError):
            value = math.nan
        if isinstance(value, float) and not math.isfinite(value):
            self._note("error", at, f"This is no {kind} that a template can hold.", "Quote it if it is text.")
            return text
        return value

    def _collection(self, event: Any, depth: int, is_function: bool) -> Node:
        is_mapping = isinstance(event, yaml.MappingStartEvent)
        if depth >= MOST_DEPTH:
            raise too_deep(start_of(event))
        if not is_function and event.tag not in (None, "!", STANDARD + ("map" if is_mapping else "seq")):
            raise _unsupported(start_of(event))
        own: dict[str | int, tuple[Position, Node]] = {}
        merged: dict[str | int, tuple[Position, Node]] = {}
        repeated: list[tuple[str | int, tuple[Position, Node]]] = []
        while not isinstance(entry := next(self._events), yaml.CollectionEndEvent):
            at = start_of(entry)
            if not is_mapping:
                own[len(own)] = at, self._node(entry, depth + 1)
            elif isinstance(entry, yaml.ScalarEvent) and _kind(entry) == "merge":
                merged |= self._merged(self._node(next(self._events), depth + 1), at)
            else:
                key, child = self._key(entry, depth), self._node(next(self._events), depth + 1)
                if key in own:
                    repeated.append((key, (at, child)))
                    cause = f"The key {shorten(key)} is on line {own[key][0].line + 1} and again on line {at.line + 1}."
                    self._note("error", at, cause, "Remove or rename one of them.")
                own.setdefault(key, (at, child))
                if depth == 0 and key == "Parameters":
                    self.parameters_end = child.end.line - (child.end.column == 0)
        children = merged | own
        if "NoEcho" in children:
            self._conceal([*children.items(), *repeated])
        values = {key: child.value for key, (_, child) in children.items()}
        height = 1 + max((child.height for _, child in children.values()), default=0)
        return Node(values if is_mapping else list(values.values()), start_of(event), end_of(entry), children, height)

    def _key(self, event: Any, depth: int) -> str:
        at, key = start_of(event), self._node(event, depth + 1).value
        if isinstance(key, str):
            return key
        if key is None or isinstance(key, list | dict):
            raise Malformed(
                at, "A key must be text.", "Put it in quotes. Text in a key needs no !Sub for a placeholder."
            )
        written = str(event.value) if isinstance(event, yaml.ScalarEvent) else scalar_text(key)
        if not isinstance(key, bool):
            self._note(
                "warning", at, f"The key {written} is a number.", f'CloudFormation wants it quoted: "{written}".'
            )
            return written
        if written != scalar_text(key):
            self._note("warning", at, f"YAML reads the key {written} as {scalar_text(key)}.", f'Quote it: "{written}".')
        return scalar_text(key)

    def _merged(self, node: Node, at: Position) -> dict[str | int, tuple[Position, Node]]:
        """Of several mappings, the first that has a key wins."""
        parts = [child for _, child in node.children.values()] if isinstance(node.value, list) else [node]
        if not all(isinstance(part.value, dict) for part in parts):
            raise Malformed(at, "`<<` merges a mapping or a list of mappings.", "Write it as `<<: *anchor`.")
        return {key: entry for part in reversed(parts) for key, entry in part.children.items()}

    def _conceal(self, entries: list[tuple[str | int, tuple[Position, Node]]]) -> None:
        if any(is_secret({key: node.value}) for key, (_, node) in entries):
            for key, (_, node) in entries:
                if key in SECRET_FIELDS:
                    self._source.secret_spans.add((node.start, node.end))
                    for value in node.value if isinstance(node.value, list) else [node.value]:
                        if isinstance(value, str | int | float):
                            self._source.secrets.conceal(scalar_text(value))


def _kind(event: Any) -> str:
    """The name of a scalar's type in YAML 1.1."""
    tag = event.tag
    if tag in (None, "!"):
        tag = _RESOLVER.resolve(yaml.ScalarNode, event.value, event.implicit)  # type: ignore[no-untyped-call]
    return str(tag).removeprefix(STANDARD)


def _unsupported(at: Position) -> Malformed:
    return Malformed(at, "CloudFormation does not read this YAML type.", "Remove the tag.")
