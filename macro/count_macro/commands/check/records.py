"""Finds data that is not read as it was meant: a mistyped field, and an unused entry of `Let` or `Loops`.

Where the source only raises a suspicion, the macro settles it by expanding the template again with the data changed.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from ...core.diagnostics import Path, shorten
from ...core.templates import children_of, descend, walk
from ...core.values import is_record
from ...engine.syntax.loops import LETS, LOOPS
from ...reporting.findings import Finding
from .catalogue import RULES
from .mentions import Mentions
from .subject import MOST_TRIALS, Subject, meant
from .written_loops import Data


def _json_parameters(subject: Subject) -> Iterator[Data]:
    for name, value in subject.expansion.values_used.items():
        if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                yield Data(("Parameters", name), json.loads(value))


def unread_fields(subject: Subject) -> Iterator[Finding]:
    """A record that lacks a field which is expected, and has one like it that nothing reads."""
    for data in (*subject.loops.data, *_json_parameters(subject)):
        for (container, field, near), places in islice(_suspect_fields(subject, data).items(), MOST_TRIALS):
            if _is_read(subject, data, container, field) or _is_in_a_note(subject, data, places[0][:-1], near):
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
    expected = _expected_fields(subject, data)
    unread = {field for _, record in records for field in record} - expected
    slips = {field: meant(field, sorted(expected)) for field in unread}
    suspects = defaultdict(list)
    for path, record in records:
        for field in record:
            near = slips.get(field)
            if near and near not in record:
                suspects[path[:-1], field, near].append((*path, field))
    return suspects


def _expected_fields(subject: Subject, data: Data) -> set[str]:
    """Those that the data's readers name, or have a default for."""
    readers = subject.readers_of(data)
    defaulted = {str(path[-1]) for path, _ in walk(readers) if "Defaults" in path[-2:-1]}
    return subject.loops.fields_read(readers) | defaulted


def _is_read(subject: Subject, data: Data, container: Path, field: str) -> bool:
    """Whether the result changes if the field is renamed, as when records are passed on whole."""
    return _changes_result(subject, data, container, field, f"{field}Renamed")


def _is_in_a_note(subject: Subject, data: Data, record: Path, near: str) -> bool:
    """Whether a record lies in a field that nothing reads, so that `near` would mean nothing there either.

    That field is one which the source does not name, beside one that it does. A computed name could still read it.
    """
    expected = _expected_fields(subject, data)
    for end in range(len(data.place) + 1, len(record)):
        holder, _ = descend(data.tree, record[len(data.place) : end])
        if is_record(holder) and record[end] not in expected and not expected.isdisjoint(holder):
            return not _changes_result(subject, data, record[:-1], near, near)
    return False


def _changes_result(subject: Subject, data: Data, container: Path, removed: str, added: str) -> bool:
    """Whether it matters if records lose one field and gain another.

    All the container's records are changed, since `Where` may drop the one in question.
    """
    siblings, _ = descend(data.tree, container[len(data.place) :])
    changes = {}
    for step, record in children_of(siblings):
        if is_record(record):
            others = {name: value for name, value in record.items() if name != removed}
            changes[(*container, step)] = others | {added: "text"}
    trial = subject.trial_with(data, changes)
    return trial is None or trial != subject.expanded_sections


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
