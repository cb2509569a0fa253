"""Finds data that is not read as it was meant: a mistyped field, an unused entry, a value that YAML changed.

Where the source only raises a suspicion, the macro settles it by expanding the template again with the data changed.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from ...core.diagnostics import Path, shorten
from ...core.templates import descend, rewrite, section, walk
from ...core.values import Json, is_record, scalar_text
from ...engine.expansion import Expansion
from ...engine.syntax.loops import EXPANDED_SECTIONS
from ...reporting.findings import Finding
from .catalogue import RULES
from .mentions import Mentions
from .subject import MOST_TRIALS, Subject, meant
from .written_loops import LETS, LOOPS, Data


def _json_parameters(subject: Subject) -> Iterator[Data]:
    for name, value in subject.expansion.values_used.items():
        if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                yield Data(("Parameters", name), json.loads(value))


def _expand_with(subject: Subject, data: Data, changes: dict[Path, Json]) -> Expansion | None:
    """The expansion with the nodes at these paths replaced. The paths start with the data's place."""

    def change(path: Path, node: Json) -> Json:
        return changes.get(path, node)

    if data.place[0] == "Parameters":
        text = json.dumps(rewrite(data.tree, change, data.place))
        return subject.trial(subject.document.tree, subject.known | {str(data.place[1]): text})
    return subject.trial(rewrite(subject.document.tree, change), subject.known)


def unread_fields(subject: Subject) -> Iterator[Finding]:
    """A record that lacks a field which is expected, and has one like it that nothing reads."""
    for data in (*subject.loops.data, *_json_parameters(subject)):
        for (container, field, near), places in islice(_suspect_fields(subject, data).items(), MOST_TRIALS):
            if _is_read(subject, data, container, field):
                continue
            cause = f"Nothing reads the field {shorten(field)}, and this record has no {shorten(near)}."
            if data.place[0] == "Parameters":
                cause = f"Nothing reads the field {shorten(field)} in the value of {data.place[1]}."
            fix = f"Did you mean {shorten(near)}? If not, remove the field or give it a name that is less alike."
            for place in places:
                yield RULES["unread-field"].at(subject.document, place, cause, fix)


def _suspect_fields(subject: Subject, data: Data) -> dict[tuple[Path, str, str], list[Path]]:
    """By the records' container, the field's name and the name that it is near: where such a field stands."""
    records = [(path, node) for path, node in walk(data.tree, data.place) if path != data.place and is_record(node)]
    if not records:
        return {}
    readers = [subject.written(entry) for entry in subject.loops.readers(data.place)]
    read, defaulted = subject.loops.fields_read(readers), _fields_with_defaults(readers)
    unread = {field for _, record in records for field in record} - read - defaulted
    slips = {field: near for field in unread if (near := meant(field, sorted(read | defaulted)))}
    suspects = defaultdict(list)
    for path, record in records:
        for field in record:
            if field in slips and slips[field] not in record:
                suspects[path[:-1], field, slips[field]].append((*path, field))
    return suspects


def _fields_with_defaults(readers: list[Json]) -> set[str]:
    return {str(path[-1]) for path, _ in walk(readers) if "Defaults" in path[-2:-1]}


def _is_read(subject: Subject, data: Data, container: Path, field: str) -> bool:
    """Whether the result changes if the field is renamed, as when records are passed on whole.

    The new name goes into the record's siblings too, since `Where` may drop the record itself.
    """
    siblings, _ = descend(data.tree, container[len(data.place) :])
    changes = {}
    for step, record in siblings.items() if isinstance(siblings, dict) else enumerate(siblings):
        if is_record(record):
            others = {name: value for name, value in record.items() if name != field}
            changes[(*container, step)] = others | {f"{field}Renamed": "text"}
    trial = _expand_with(subject, data, changes)
    return trial is None or _made(trial) != _made(subject.expansion)


def unused_entries(subject: Subject) -> Iterator[Finding]:
    """An entry of the template's `Let` that nothing names, or of its `Loops` that nothing is `Like`."""
    mentions = Mentions(subject.document.tree if subject.loops.lets else None)
    for name in subject.loops.lets:
        if not (mentions.may_name("Parameters", name) or mentions.may_name("Conditions", name)):
            fix = f"Remove it, or read it with !Ref or !Sub. In a string without !Sub, ${{{shorten(name)}}} stays text."
            yield RULES["unused-entry"].at(subject.document, (*LETS, name), f"Nothing uses {shorten(name)}.", fix)
    for place in subject.loops:
        if place[:3] == LOOPS and subject.loops.readers(place) == [place]:
            name = shorten(str(place[3]))
            fix = f"Remove it, or give a resource ForEach: {{Like: {name}}}."
            yield RULES["unused-entry"].at(subject.document, place, f"No loop is Like {name}.", fix)


def retyped_items(subject: Subject) -> Iterator[Finding]:
    """An item or field that YAML reads as a number or a boolean, where quoting it would give other text."""
    document = subject.document
    for data in subject.loops.data:
        by_field: dict[str, dict[Path, str]] = defaultdict(dict)
        for path, node in walk(data.tree, data.place):
            if isinstance(node, int | float) and (spelling := document.spelling(path)):
                field = path[-1] if isinstance(path[-1], str) else ""
                by_field[field][path] = spelling
            if path[-1] in ("true", "false") and (spelling := document.key_spelling(path)):
                yield from _retyped_key(subject, path, spelling)
        for spellings in islice(by_field.values(), MOST_TRIALS):
            trial = _expand_with(subject, data, dict(spellings))
            changes = list(_changes(subject.expansion, trial)) if trial else []
            for path, spelling in spellings.items():
                value = subject.written(path)
                if changes and _shows(subject, value, spelling, changes):
                    yield _retyped(subject, path, spelling, scalar_text(value))


def _retyped_key(subject: Subject, path: Path, spelling: str) -> Iterator[Finding]:
    if spelling.lower() != path[-1] and any(path[-1] in origin.keys for origin in subject.origins.values()):
        yield _retyped(subject, path, spelling, str(path[-1]))


def _retyped(subject: Subject, path: Path, spelling: str, text: str) -> Finding:
    cause = f"YAML reads {shorten(spelling)} as {shorten(text)}, and that is what the copies get."
    fix = f'Quote it: "{shorten(spelling)}". To keep what is deployed, logical IDs included, write {shorten(text)}.'
    return RULES["retyped-item"].at(subject.document, path, cause, fix)


class _Change(NamedTuple):
    """A value or a key of the result, as it is and as it would be with quotes in the source."""

    path: Path
    real: Json
    quoted: Json


def _changes(real: Expansion, quoted: Expansion) -> Iterator[_Change]:
    made = _made(real)
    for path, node in walk(_made(quoted)):
        found, missing = descend(made, path)
        if isinstance(node, dict) and isinstance(found, dict) and not missing and node.keys() != found.keys():
            yield _Change(path, " ".join(found.keys() - node.keys()), " ".join(node.keys() - found.keys()))
        elif isinstance(node, str) and not missing and node != found:
            yield _Change(path, found, node)


def _shows(subject: Subject, value: Json, spelling: str, changes: list[_Change]) -> bool:
    """Whether one of the changes is this value's, where it has become text or is another number than it looks."""
    if type(value) is int and re.fullmatch("[-+0-9:]+", spelling) and spelling.lstrip("+0") not in (str(value), ""):
        return True
    text, written = _letters(scalar_text(value)), _letters(spelling)
    for path, real, quoted in changes:
        if isinstance(real, str):
            if text in _letters(real) and written in _letters(quoted):
                return True
        elif quoted == spelling and path[0] == "Resources" and path[2] == "Properties":
            kind = section(subject.expansion.template["Resources"], str(path[1])).get("Type")
            if _takes_text(str(kind), path[3:]):
                return True
    return False


def _takes_text(kind: str, path: Path) -> bool:
    """Whether the schema has a string there, so that CloudFormation turns a number or a boolean into text."""
    from cfnlint.schema import PROVIDER_SCHEMA_MANAGER, ResourceNotFoundError

    try:
        schema = root = PROVIDER_SCHEMA_MANAGER.get_resource_schema("us-east-1", kind).schema
    except ResourceNotFoundError:
        return False
    for step in path:
        if isinstance(step, int):
            schema = section(schema, "items")
        else:
            for_any_key = next(iter(section(schema, "patternProperties").values()), schema.get("additionalProperties"))
            schema = section(schema, "properties").get(step) or section({step: for_any_key}, step)
        while "$ref" in schema:
            schema, _ = descend(root, tuple(schema["$ref"].split("/")[1:]))
    return bool(schema.get("type") == "string")


def _letters(text: str) -> str:
    """What is left of a text in any logical ID."""
    return re.sub(r"[\W_x]", "", text.lower())


def _made(expansion: Expansion) -> dict[str, Json]:
    return {name: expansion.template.get(name) for name in EXPANDED_SECTIONS}
