"""YAML or JSON text as one stream of parser events. Neither parser recurses, however deep the text is nested."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from ..core.limits import Limits
from .document import Position, Source

STANDARD = "tag:yaml.org,2002:"
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NODE_EVENTS = (yaml.NodeEvent, yaml.CollectionEndEvent)
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s\[\]{},:"]+')
_JSON_WORDS = {"true": "bool", "false": "bool", "null": "null"}
MOST_DEPTH = Limits().depth
# A node weighs its characters plus a fixed part. A real 1 MB template fits, and a file of settings needs far less.
_NODE_WEIGHT = 24
_TEMPLATE_LIMIT = 6_000_000, "CloudFormation's limit of 1 MB"
_SETTINGS_LIMIT = 1_000_000, "the limit of 1 MB or 30,000 values"
_YAML_FIX = "Use plain spaces, not tabs or no-break spaces, and quote text that holds `: `, ` #` or brackets."


class Malformed(Exception):
    """The rest of the text cannot be read."""

    def __init__(self, at: Position, cause: str, fix: str) -> None:
        self.at, self.cause, self.fix = at, cause, fix


def too_deep(at: Position) -> Malformed:
    return Malformed(at, f"The nesting is deeper than the limit of {MOST_DEPTH}.", "Flatten it.")


def start_of(event: Any) -> Position:
    return Position(event.start_mark.line, event.start_mark.column)


def end_of(event: Any) -> Position:
    return Position(event.end_mark.line, event.end_mark.column)


def parse_events(source: Source) -> Iterator[Any]:
    """The events of the nodes. Text that looks like JSON but is not is tried as YAML, unless it is named `.json`."""
    text = source.text
    if not text.lstrip().startswith(("{", "[", "//", "/*")):
        return _yaml_events(source, None)
    try:
        json.loads(text, parse_int=len, parse_float=len, object_pairs_hook=len)  # Only to check it: nothing is kept.
    except RecursionError:
        pass  # Valid as far as the depth at which the reader will refuse it.
    except json.JSONDecodeError as error:
        at = source.position(error.pos)
        name = source.name.lower()
        cause = f"This is not valid JSON: {error.msg.removesuffix(' at').removesuffix(' starting')}."
        fault = Malformed(at, cause, "Check the commas, quotes and brackets up to here.")
        if text.startswith(("//", "/*", "#"), error.pos):
            fault = Malformed(at, "This is a comment, and JSON has none.", "Remove it, or write the file as YAML.")
        has_slashes = text.startswith(("//", "/*"), error.pos)  # YAML would take them for text.
        if name.endswith(".json") or (has_slashes and not name.endswith((".yaml", ".yml"))):
            raise fault from None
        return _yaml_events(source, fault if has_slashes or re.match(r'[\s\[{]*"', text) else None)
    return _json_events(source)


def _yaml_events(source: Source, json_fault: Malformed | None) -> Iterator[Any]:
    if control := yaml.reader.Reader.NON_PRINTABLE.search(source.text):
        raise Malformed(source.position(control.start()), "YAML does not allow this control character.", "Remove it.")
    has_started = False
    try:
        for event in yaml.parse(source.text, _LOADER):
            if has_started and isinstance(event, yaml.DocumentStartEvent):
                raise Malformed(start_of(event), "A second YAML document starts here.", "Keep one in each file.")
            if isinstance(event, _NODE_EVENTS):
                has_started = True
                yield event
    except yaml.MarkedYAMLError as error:
        mark, opened = error.problem_mark, error.context_mark
        at = Position(mark.line, mark.column) if mark else Position(0, 0)
        if error.problem == "exceeded maximum nesting depth":  # libyaml scans ahead, and has a limit of its own.
            raise too_deep(at) from None
        if mark and source.text.startswith("```", mark.index):
            raise Malformed(at, "This is a Markdown code fence.", "Remove the lines that start with ```.") from None
        context = f" {error.context} that starts on line {opened.line + 1}" if opened and opened.line < at.line else ""
        raise json_fault or Malformed(at, f"This is not valid YAML: {error.problem}{context}.", _YAML_FIX) from None
    except UnicodeError:
        raise Malformed(Position(0, 0), "A tag or an escape is not valid Unicode.", "Remove it.") from None


def _json_events(source: Source) -> Iterator[Any]:
    for match in _JSON_TOKEN.finditer(source.text):
        token = match[0]
        marks: Any = source.position(match.start()), source.position(match.end())
        if token in "{[":
            yield (yaml.MappingStartEvent if token == "{" else yaml.SequenceStartEvent)(None, None, True, *marks)
        elif token in "}]":
            yield yaml.CollectionEndEvent(*marks)
        elif token[0] == '"':
            yield yaml.ScalarEvent(None, f"{STANDARD}str", (False, False), json.loads(token), *marks)
        else:
            kind = _JSON_WORDS.get(token, "int" if token.lstrip("-").isdigit() else "float")
            yield yaml.ScalarEvent(None, STANDARD + kind, (False, False), token, *marks)


def refuse_excess(source: Source, is_settings: bool) -> None:
    """Refuses a text that is too large or deep from its events alone, which is far quicker than building its tree.

    An alias weighs what it stands for.
    """
    most, limit = _SETTINGS_LIMIT if is_settings else _TEMPLATE_LIMIT
    weight = 0
    anchors: dict[str | None, int] = {}
    unclosed: list[tuple[str | None, int]] = []  # The anchor of each open collection, and the weight before it.
    for event in parse_events(source):
        if isinstance(event, yaml.CollectionEndEvent):
            anchor, before = unclosed.pop()
            anchors[anchor] = weight - before
        elif isinstance(event, yaml.CollectionStartEvent):
            anchors.pop(event.anchor, None)
            unclosed.append((event.anchor, weight))
            weight += _NODE_WEIGHT
        elif isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = _NODE_WEIGHT + len(event.value)
            weight += anchors[event.anchor]
        elif event.anchor in anchors:
            weight += anchors[event.anchor]
        else:
            cause = "This alias has no anchor that ends before it."
            raise Malformed(start_of(event), cause, "Define the anchor first, or quote text that starts with `*`.")
        if len(unclosed) > MOST_DEPTH:
            raise too_deep(start_of(event))
        if weight > most:
            what = "The aliases expand to" if isinstance(event, yaml.AliasEvent) else "The file holds"
            raise Malformed(start_of(event), f"{what} more than {limit}.", "Split it, or use fewer aliases.")
