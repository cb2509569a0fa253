"""YAML or JSON text as one stream of parser events. Neither parser recurses, however deep the text is nested."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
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
# A node weighs its characters plus a fixed part. A real 1 MB template fits.
_NODE_WEIGHT, _MOST_WEIGHT = 24, 6_000_000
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
    if not source.text.lstrip().startswith(("{", "[")):
        return _yaml_events(source, None)
    try:
        json.loads(source.text, parse_int=str, parse_float=str)
    except RecursionError:
        pass  # Valid as far as the depth at which the reader will refuse it.
    except json.JSONDecodeError as error:
        cause = f"This is not valid JSON: {error.msg.removesuffix(' at').removesuffix(' starting')}."
        fault = Malformed(source.position(error.pos), cause, "Check the commas, quotes and brackets up to here.")
        if source.name.lower().endswith(".json"):
            raise fault from None
        return _yaml_events(source, fault if re.match(r'[\s\[{]*"', source.text) else None)
    return _json_events(source)


def _yaml_events(source: Source, json_fault: Malformed | None) -> Iterator[Any]:
    if control := yaml.reader.Reader.NON_PRINTABLE.search(source.text):
        raise Malformed(source.position(control.start()), "YAML does not allow this control character.", "Remove it.")
    documents = 0
    try:
        for event in yaml.parse(source.text, _LOADER):
            documents += isinstance(event, yaml.DocumentStartEvent)
            if documents > 1:
                raise Malformed(start_of(event), "A second YAML document starts here.", "Keep one in each file.")
            if isinstance(event, _NODE_EVENTS):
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


def weight_of(event: Any) -> int:
    return _NODE_WEIGHT + len(getattr(event, "value", ""))


def refuse_excess(source: Source) -> None:
    """Refuses a huge file from its events alone, which is many times quicker than building its tree.

    Any other fault is left to the tree's builder, which stops at the same place.
    """
    if len(source.text) * (_NODE_WEIGHT + 1) <= _MOST_WEIGHT:
        return
    weight = depth = 0
    with suppress(Malformed):
        for event in parse_events(source):
            if isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
                continue
            depth += isinstance(event, yaml.CollectionStartEvent)
            weight += weight_of(event)
            if weight > _MOST_WEIGHT or depth > MOST_DEPTH:
                break
    if weight > _MOST_WEIGHT:
        raise Malformed(start_of(event), "The file holds far more than CloudFormation's limit of 1 MB.", "Split it.")
