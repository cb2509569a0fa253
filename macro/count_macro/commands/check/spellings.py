"""Finds items and fields that YAML reads as a number or a boolean, where the author meant the text as it is spelled.

The macro settles whether that matters: the template is expanded again with the values in quotes.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import yaml

from ...analysis.schemas import provider_schema
from ...core.diagnostics import Path, shorten
from ...core.templates import descend, section, strings, walk
from ...core.values import Json, scalar_text
from ...reporting.findings import Finding
from .catalogue import RULES
from .subject import MOST_TRIALS, Subject
from .written_loops import Data

_NUMBER = re.compile(r"[-+]?[0-9][0-9_:.]{1,30}")


class _Change(NamedTuple):
    """A value or the keys of a mapping in the result, as it is and as it would be with quotes in the source."""

    path: Path
    real: Json
    quoted: Json


def retyped_keys(subject: Subject) -> Iterator[Finding]:
    """Keys of a mapping that name copies. The reader keeps the text of a number there, but the SAM CLI does not."""
    document = subject.document
    keys = {key for origin in subject.origins.values() for key in origin.keys}
    for data in subject.loops.data:
        for path, _ in walk(data.tree, data.place):
            key = path[-1]
            if not isinstance(key, str) or key not in keys:
                continue
            spelling = document.key_spelling(path)
            if spelling and spelling.lower() != key:
                yield _retyped(subject, path, spelling, key)
            elif _NUMBER.fullmatch(key) and (text := str(yaml.safe_load(key))) != key:
                source = document.source_at(path)
                start = document.locate(path)[1]
                if source.text.startswith(key, source.offset(start)):  # It has no quotes.
                    yield _retyped(subject, path, key, text)


def retyped_items(subject: Subject) -> Iterator[Finding]:
    """The values of one field are tried together, so that a long list of records takes few expansions."""
    for data in subject.loops.data:
        by_field: dict[str, dict[Path, Json]] = defaultdict(dict)
        for path, node in walk(data.tree, data.place):
            if isinstance(node, int | float) and (spelling := subject.document.spelling(path)):
                field = path[-1] if isinstance(path[-1], str) else ""
                by_field[field][path] = spelling
        for spellings in islice(by_field.values(), MOST_TRIALS):
            trial = subject.trial_with(data, spellings)
            if trial is None or trial == subject.expanded_sections:
                continue
            changes = list(_changes(subject.expanded_sections, trial))
            compared = _compared_texts(subject, data)
            for path, spelling in spellings.items():
                value = subject.written(path)
                if spelling in compared or _is_another_number(value, spelling) or _shows(subject, path, changes):
                    yield _retyped(subject, path, spelling, scalar_text(value))


def _retyped(subject: Subject, path: Path, spelling: str, text: str) -> Finding:
    cause = f"YAML reads {shorten(spelling)} as {shorten(text)}, and that is what the copies get."
    fix = f'Quote it: "{shorten(spelling)}". To keep what is deployed, logical IDs included, write {shorten(text)}.'
    return RULES["retyped-item"].at(subject.document, path, cause, fix)


def _changes(real: Json, quoted: Json) -> Iterator[_Change]:
    for path, node in walk(quoted):
        found, missing = descend(real, path)
        if isinstance(node, dict) and isinstance(found, dict) and not missing and node.keys() != found.keys():
            yield _Change(path, " ".join(found.keys() - node.keys()), " ".join(node.keys() - found.keys()))
        elif isinstance(node, str) and not missing and node != found:
            yield _Change(path, found, node)


def _compared_texts(subject: Subject, data: Data) -> set[str]:
    """What the data may be compared with: the `no` of `Each.Country == 'no'`, of `Fn::Equals` or of a parameter."""
    readers = subject.readers_of(data)
    texts = {quoted for text in strings(readers) for quoted in re.findall("'([^']*)'", text)}
    operands = [node for path, node in walk(readers) if path[-1:] in (("Fn::Equals",), ("Fn::Contains",))]
    return texts | {*strings([operands, list(subject.expansion.values_used.values())])}


def _is_another_number(value: Json, spelling: str) -> bool:
    """As an octal `012` is, and `12:30`. `07` is the number that it looks like."""
    is_decimal = re.fullmatch("[-+0-9:]+", spelling) is not None
    return type(value) is int and is_decimal and spelling.lstrip("-+0") not in (str(abs(value)), "")


def _shows(subject: Subject, place: Path, changes: list[_Change]) -> bool:
    """Whether one of the changes is that of the value at this place, where it has become text."""
    text = scalar_text(subject.written(place))
    spelling = str(subject.document.spelling(place))
    for path, real, quoted in changes:
        if isinstance(real, str):
            if _letters(text) in _letters(real) and _letters(spelling) in _letters(quoted):
                return True
        elif quoted == spelling and spelling.lower() != text and _takes_text(subject, path):
            return True
    return False


def _takes_text(subject: Subject, path: Path) -> bool:
    """Whether the schema has a string there, so that CloudFormation turns a number or a boolean into text."""
    if path[0] != "Resources" or path[2:3] != ("Properties",):
        return False
    if path[3:5] == ("Environment", "Variables"):  # cfn-lint allows any type for these.
        return True
    kind = str(subject.made((*path[:2], "Type")))
    schema = root = provider_schema(kind)
    if root is None:
        return False
    for step in path[3:]:
        if isinstance(step, int):
            schema = section(schema, "items")
        else:
            for_any_key = next(iter(section(schema, "patternProperties").values()), None)
            schema = section(schema, "properties").get(step) or for_any_key or section(schema, "additionalProperties")
        while "$ref" in schema:
            schema, _ = descend(root, tuple(schema["$ref"].split("/")[1:]))
    return bool(schema.get("type") == "string")


def _letters(text: str) -> str:
    """What is left of a text in any logical ID."""
    return re.sub(r"[\W_x]", "", text.lower())
