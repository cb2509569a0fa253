"""A plan for a terminal or a log."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ....reporting.escaping import printable
from ..changes import Action, Change, Standing
from .model import Plan
from .sentences import Sentences, action, summary

Tone = Literal["plain", "heading", "good", "notable", "grave"]
_MARKS = {Action.ADD: "+", Action.CHANGE: "~", Action.REPLACE: "!", Action.REMOVE: "-"}
_MOST_PROPERTIES = 12
_WORDS = Sentences(quote=str, say=str)  # Each whole line is escaped instead.


class Line(NamedTuple):
    text: str
    tone: Tone = "plain"


def as_lines(plan: Plan) -> list[Line]:
    return [Line(printable(text), tone) for text, tone in _lines(plan)]


def _lines(plan: Plan) -> Iterator[Line]:
    groups = defaultdict(list)
    for change in plan.changes:
        title = f"Loop {change.loop}" if change.loop else "Outside loops"
        groups[f"{title} in {change.stack}" if change.stack else title].append(change)
    for title, changes in groups.items():
        yield Line(f"{title}:", "heading")
        names = {change.name for change in changes}
        for change in changes:
            yield from _row(change, "    " if change.entry.source in names else "  ")
        yield Line("")
    if plan.outputs:
        yield from _paragraph(f"Outputs: {', '.join(_WORDS.outputs(plan))}.")
    for hint in plan.advice.hints:
        edit = [f"    {line}" for line in hint.edit.text.splitlines()] if hint.edit else []
        yield from _paragraph(*_WORDS.before_edit(hint), *edit, *_WORDS.after_edit(hint))
    if plan.advice.beyond_keep:
        yield from _paragraph(*_WORDS.obstacles(plan.advice.beyond_keep))
    for line in summary(plan):
        yield Line(line, "grave" if plan.fails else "heading")


def _row(change: Change, indent: str) -> Iterator[Line]:
    mark = _MARKS.get(change.action, "?")
    yield Line(f"{indent}{mark} {change.name} ({_WORDS.kind(change)}): {action(change)}", _tone(change))
    for detail in _WORDS.details(change, _MOST_PROPERTIES):
        yield Line(f"{indent}    {detail}")


def _tone(change: Change) -> Tone:
    if change.standing is Standing.FAILS:
        return "grave"
    return "good" if change.action is Action.ADD else "notable"


def _paragraph(*lines: str) -> Iterator[Line]:
    return map(Line, [*lines, ""])
