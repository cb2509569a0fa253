"""Reads YAML or JSON into a Document: plain dicts and lists, as CloudFormation reads them, with their positions."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import yaml

from ..core.diagnostics import nearest, shorten
from ..core.parameters import is_secret
from ..core.values import Json, as_list, scalar_text
from ..reporting.findings import InputError, Severity
from ..reporting.secrets import SECRET_FIELDS
from .document import Document, Node, Position, Source
from .files import DISK, Files
from .parsing import MOST_DEPTH, STANDARD, Malformed, end_of, parse_events, refuse_excess, start_of, too_deep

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
_ONLY_LONG = ("Length", "ToJsonString")

SURROGATE = re.compile("[\ud800-\udfff]")
_MOST_DIGITS = 300
_MOST_NOTES = 100
_RESOLVER, _CONSTRUCTOR = yaml.resolver.Resolver(), yaml.constructor.SafeConstructor()
_TEXT_KINDS = ("str", "timestamp", "value", "merge", "yaml")
Children = dict[str | int, tuple[Position, Node]]


def read_template(path: str, files: Files = DISK) -> Document:
    """Reads a file, or standard input for `-`. Raises `InputError`."""
    return replace(parse_template(files.read_text(path), files.name(path)), path=path, files=files)


def parse_template(text: str, name: str) -> Document:
    document = parse_document(text, name)
    if not isinstance(document.tree, dict):
        raise InputError(document.finding((), "A template is a mapping.", "Start it with a section such as Resources."))
    return document


def parse_document(text: str, name: str, *, is_settings: bool = False) -> Document:
    """Any YAML or JSON value. Settings, such as parameters, may hold secrets, so no finding shows their lines."""
    source = Source(name, text)
    source.is_quotable = not is_settings
    builder = TreeBuilder(source)
    try:
        refuse_excess(source, is_settings)
        root = builder.build()
    except Malformed as fault:
        if "noecho" in text.lower():  # It is not known which text is secret.
            source.is_quotable = False
        raise InputError(source.finding(fault.at, fault.cause, fault.fix)) from None
    notes = [source.finding(note.at, note.cause, note.fix)._replace(severity=note.severity) for note in builder.notes]
    if any(note.severity == "error" for note in notes):
        raise InputError(*notes)
    return Document(source, root, tuple(notes), tuple(builder.aliases), tuple(builder.short_tags))


def function_for(tag: str) -> str:
    return tag if tag in ("Ref", "Condition") else f"Fn::{tag}"


class Note(NamedTuple):
    """A fault after which reading goes on."""

    severity: Severity
    at: Position
    cause: str
    fix: str


class TreeBuilder:
    """Makes the nodes of a text that `refuse_excess` has passed."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._anchors: dict[str | None, Node] = {}
        self._events: Iterator[Any] = iter(())
        self._notes: dict[Severity, list[Note]] = {"error": [], "warning": []}
        self.aliases: list[Position] = []
        self.short_tags: list[Position] = []

    @property
    def notes(self) -> list[Note]:
        return self._notes["error"] + self._notes["warning"]

    def build(self) -> Node:
        self._events = parse_events(self._source)
        first = next(self._events, None)
        if first is None:
            raise Malformed(Position(0, 0), "The file is empty.", "Check the path. For no entries, write {}.")
        return self._node(first, 0)

    def _note(self, severity: Severity, at: Position, cause: str, fix: str) -> None:
        if len(self._notes[severity]) < _MOST_NOTES:
            self._notes[severity].append(Note(severity, at, cause, fix))

    def _node(self, event: Any, depth: int) -> Node:
        if isinstance(event, yaml.AliasEvent):
            self.aliases.append(start_of(event))
            node = self._anchors[event.anchor]
        elif event.tag not in (None, "!") and event.tag.startswith("!"):
            node = self._function(event, depth)
        elif isinstance(event, yaml.ScalarEvent):
            node = Node(self._scalar(event), start_of(event), end_of(event), {})
        elif event.tag in (None, "!", STANDARD + ("map" if isinstance(event, yaml.MappingStartEvent) else "seq")):
            node = self._collection(event, depth)
        else:
            raise _unsupported(start_of(event))
        if depth + node.height > MOST_DEPTH:
            raise too_deep(start_of(event))
        self._anchors[event.anchor] = node
        return node

    def _function(self, event: Any, depth: int) -> Node:
        """The long form of a node with a short tag."""
        tag = event.tag[1:]
        at = start_of(event)
        self.short_tags.append(at)
        if isinstance(event, yaml.ScalarEvent):
            argument = Node(event.value, at, end_of(event), {})
        else:
            argument = self._collection(event, depth + 1)
        if tag in _ONLY_LONG:
            self._note("warning", at, f"CloudFormation has no short form !{tag}.", f"Write Fn::{tag}.")
        elif tag not in KNOWN_TAGS and len(self._notes["warning"]) < _MOST_NOTES:
            near = nearest(tag, KNOWN_TAGS)
            fix = f"Did you mean !{near}?" if near else "Quote text that starts with `!`."
            self._note("warning", at, "CloudFormation does not know this tag.", fix)
        if tag == "GetAtt" and isinstance(argument.value, str):
            argument = argument._replace(value=argument.value.split(".", 1), height=1)
        name = function_for(tag)
        return Node({name: argument.value}, at, argument.end, {name: (at, argument)}, argument.height + 1)

    def _scalar(self, event: Any) -> Json:
        kind = _kind(event)
        text = event.value
        at = start_of(event)
        if kind in _TEXT_KINDS:
            if SURROGATE.search(text):
                self._note("error", at, "This text holds half of a surrogate pair.", "Write the whole character.")
            return text
        if kind not in ("int", "float", "bool", "null"):
            raise _unsupported(at)
        if len(text) > _MOST_DIGITS:
            cause = f"This number is over the limit of {_MOST_DIGITS} digits."
            self._note("error", at, cause, "Quote it if it is text.")
            return text
        try:
            value = getattr(_CONSTRUCTOR, f"construct_yaml_{kind}")(yaml.ScalarNode(STANDARD + kind, text))
        except (ValueError, LookupError, OverflowError):
            value = math.nan
        if isinstance(value, float) and not math.isfinite(value):
            self._note("error", at, f"This is no {kind} that a template can hold.", "Quote it if it is text.")
            return text
        if value is not None and scalar_text(value) != text:
            self._source.spellings[at] = text
        return value

    def _collection(self, event: Any, depth: int) -> Node:
        is_mapping = isinstance(event, yaml.MappingStartEvent)
        own: Children = {}
        merged: Children = {}
        repeated: list[tuple[str | int, tuple[Position, Node]]] = []
        while not isinstance(entry := next(self._events), yaml.CollectionEndEvent):
            at = start_of(entry)
            if not is_mapping:
                own[len(own)] = at, self._node(entry, depth + 1)
            elif isinstance(entry, yaml.ScalarEvent) and _kind(entry) == "merge":
                self._node(entry, depth + 1)  # It may have an anchor.
                merged |= self._merged(self._node(next(self._events), depth + 1), at)
            else:
                key = self._key(entry, depth)
                child = self._node(next(self._events), depth + 1)
                if key in own:
                    repeated.append((key, (at, child)))
                    cause = f"The key {shorten(key)} is on line {own[key][0].line + 1} and again on line {at.line + 1}."
                    self._note("error", at, cause, "Remove or rename one of them.")
                own.setdefault(key, (at, child))
        children = merged | own
        if "NoEcho" in children:
            self._conceal([*children.items(), *repeated])
        values = {key: child.value for key, (_, child) in children.items()}
        height = 1 + max((child.height for _, child in children.values()), default=0)
        return Node(values if is_mapping else list(values.values()), start_of(event), end_of(entry), children, height)

    def _key(self, event: Any, depth: int) -> str:
        at = start_of(event)
        key = self._node(event, depth + 1).value
        if isinstance(key, str):
            return key
        if key is None or isinstance(key, list | dict):
            fix = "Put it in quotes. Text in a key needs no !Sub for a placeholder."
            raise Malformed(at, "A key must be text.", fix)
        written = str(event.value) if isinstance(event, yaml.ScalarEvent) else scalar_text(key)
        if not isinstance(key, bool):
            self._source.spellings.pop(at, None)  # It is read as it was written.
            fix = f'CloudFormation wants it quoted: "{written}".'
            self._note("warning", at, f"The key {written} is a number.", fix)
            return written
        if written != scalar_text(key):
            self._note("warning", at, f"YAML reads the key {written} as {scalar_text(key)}.", f'Quote it: "{written}".')
        return scalar_text(key)

    def _merged(self, node: Node, at: Position) -> Children:
        """Of several mappings, the first that has a key wins."""
        parts = [child for _, child in node.children.values()] if isinstance(node.value, list) else [node]
        if not all(isinstance(part.value, dict) for part in parts):
            raise Malformed(at, "`<<` merges a mapping or a list of mappings.", "Write it as `<<: *anchor`.")
        return {key: entry for part in reversed(parts) for key, entry in part.children.items()}

    def _conceal(self, entries: list[tuple[str | int, tuple[Position, Node]]]) -> None:
        """Hides the values in a parameter's declaration, if it is NoEcho."""
        if not any(is_secret({key: node.value}) for key, (_, node) in entries):
            return
        for node in (node for key, (_, node) in entries if key in SECRET_FIELDS):
            self._source.secret_spans.add((node.start, node.end))
            for value in as_list(node.value):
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
