"""A plan for a terminal or a log."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ....core.values import Json
from ....reporting.escaping import printable
from ..comparison import Action
from .sentences import MARKS, Sentences, action, standings, totals

Tone = Literal["plain", "heading", "good", "notable", "grave"]
_MOST_PROPERTIES = 12
_WORDS = Sentences(quote=str, say=str)  # Each whole line is escaped instead.


class Line(NamedTuple):
    text: str
    tone: Tone = "plain"


def as_lines(data: Json) -> list[Line]:
    return [line._replace(text=printable(line.text)) for line in _lines(data)]


def _lines(data: Json) -> Iterator[Line]:
    groups: dict[str, list[Json]] = {}
    for resource in data["resources"]:
        title = f"Loop {resource['loop']}" if resource["loop"] else "Outside loops"
        groups.setdefault(f"{title} in {resource['stack']}" if resource["stack"] else title, []).append(resource)
    for title, resources in groups.items():
        yield Line(f"{title}:", "heading")
        names = {resource["name"] for resource in resources}
        for resource in resources:
            yield from _row(resource, "    " if resource["source"] in names else "  ")
        yield Line("")
    if data["outputs"]:
        yield from _paragraph([f"Outputs: {', '.join(map(_WORDS.output, data['outputs']))}."])
    for hint in data["hints"]:
        edit = [f"    {line}" for line in (hint["text"] or "").splitlines()]
        yield from _paragraph([*_WORDS.before_edit(hint), *edit, *_WORDS.after_edit(hint)])
    if data["beyond_keep"]:
        yield from _paragraph(list(_WORDS.obstacles(data["beyond_keep"])))
    for summary in filter(None, (totals(data), standings(data))):
        yield Line(summary, "grave" if data["destructive"] else "heading")


def _row(resource: Json, indent: str) -> Iterator[Line]:
    tone: Tone = "grave" if resource["loss"] == "fails" else "good" if resource["action"] == Action.ADD else "notable"
    head = f"{MARKS[resource['action']]} {resource['name']} ({_WORDS.kind(resource)}): {action(resource)}"
    yield Line(indent + head, tone)
    yield from (Line(f"{indent}    {detail}") for detail in _WORDS.details(resource, _MOST_PROPERTIES))


def _paragraph(lines: list[str]) -> Iterator[Line]:
    return map(Line, [*lines, ""])
