"""A plan for a pull request or a job summary: the verdict, the losses, and then the rest, as far as there is room."""

from collections import Counter, defaultdict
from itertools import accumulate

from ....core.diagnostics import shorten
from ....core.values import byte_length
from ....reporting.escaping import block, cell, code, prose
from ....reporting.findings import Finding, in_order
from ..changes import Change, Standing, gravity
from ..hints.renames import Hint
from .model import Plan
from .sentences import Sentences, action, summary

# GitHub takes 65,536 characters in a comment. This counts bytes, and leaves a pipeline room for a title and a link.
MOST_BYTES = 64_000
_FRAME = 2_000  # For the verdict, the headings, and the lines that say what is left out.
_FOR_WARNINGS, _FOR_HINTS = 4_000, 12_000
_OPEN_ROWS, _MOST_PROPERTIES = 25, 4
_HEADER = "| Action | Resource | Type | Details |\n|---|---|---|---|"


def _quote(text: str) -> str:
    return code(shorten(text, 600))


_WORDS = Sentences(_quote, prose)


def as_markdown(plan: Plan) -> str:
    """The page repeats the warnings, since nobody who reads it sees stderr."""
    losses = _by_urgency([change for change in plan.changes if change.standing])
    others = [change for change in plan.changes if not change.standing]
    warnings = _fitting([_warning(each) for each in in_order(plan.warnings)], _FOR_WARNINGS, "\n", "warnings")
    room = MOST_BYTES - _FRAME - byte_length(warnings)
    # The names of the losses come before hints, and hints before the details of the losses.
    advice = [*map(_hint, plan.advice.hints), *_WORDS.obstacles(plan.advice.beyond_keep)]
    room_for_hints = room - _size(*(_quote(change.name) for change in losses))
    hints = _fitting(advice, min(_FOR_HINTS, room_for_hints), "\n\n", "hints")
    rows, named = _rows(losses, room - _size(hints))
    room -= _size(hints, *rows, named)
    more_rows, more_named = _rows(others, room)
    room -= _size(*more_rows, more_named)
    parts = [
        f"### {_verdict(plan, losses)}",
        " ".join(summary(plan)),
        _table(rows[:_OPEN_ROWS]),
        _collapsed(f"More losses: {len(losses) - len(rows[:_OPEN_ROWS])}", _table(rows[_OPEN_ROWS:]), named),
        _collapsed("Can Keep save them?", hints, is_open=hints.count("\n") < _OPEN_ROWS),
        _collapsed(f"Added or changed: {len(others)}", _table(more_rows), more_named, is_open=len(others) <= 10),
        _collapsed(f"Outputs: {len(plan.outputs)}", _fitting(_WORDS.outputs(plan), room, ", ", "outputs")),
        _collapsed("Warnings", warnings, is_open=len(plan.warnings) <= 3),
    ]
    return _paragraphs(*parts) + "\n"


def _by_urgency(losses: list[Change]) -> list[Change]:
    """What SAM made stays under its source, unless only one of the two fails the plan."""
    families = defaultdict(list)
    for change in losses:
        families[change.entry.source or change.name, change.standing].append(change)
    ranked = sorted(families.values(), key=lambda family: min(map(_urgency, family)))
    return [change for family in ranked for change in family]


def _urgency(change: Change) -> tuple[int, ...]:
    standing = [*Standing, None].index(change.standing)
    return standing, not change.holds_data, not change.is_certain, -gravity(change.action)


def _verdict(plan: Plan, losses: list[Change]) -> str:
    if not losses:
        return "Nothing is replaced or removed" if plan.changes or plan.outputs else "No changes"
    counted = [change for change in losses if change.standing is Standing.FAILS] or losses
    sure = len([change for change in counted if change.is_certain])
    count, verb = (sure, "would") if sure else (len(counted), "may")
    verdict = f"{count} {'resource' if count == 1 else 'resources'} {verb} be replaced or removed"
    if count < len(counted):
        verdict += f", and {len(counted) - count} more may be"
    return f"Stop: {verdict}" if plan.fails else f"Passes, although {verdict}"


def _rows(changes: list[Change], room: int) -> tuple[list[str], str]:
    """The first changes as rows, and the rest by name. Names come first, but rows get an eighth of the room."""
    rows = [_row(change) for change in changes]
    names = [_quote(change.name) for change in changes]
    in_place_of_names = [_size(row) - _size(name) for row, name in zip(rows, names, strict=True)]
    count = _count_fitting(in_place_of_names, room - _size(*names))
    count = max(count, _count_fitting([_size(row) for row in rows[:10]], room // 8))
    named = count + _count_fitting([_size(name) for name in names[count:]], room - _size(*rows[:count]))
    by_action = defaultdict(list)
    for change in changes[count:named]:
        by_action[action(change)].append(_quote(change.name))
    lines = [f"{words.capitalize()}: {', '.join(listed)}." for words, listed in by_action.items()]
    if left := Counter(map(action, changes[named:])):
        lines.append(_left_out(", ".join(f"{number} {words}" for words, number in left.items())))
    return rows[:count], _paragraphs(*lines)


def _row(change: Change) -> str:
    words = f"**{action(change)}**" if change.standing is Standing.FAILS else action(change)
    details = "<br>".join(_WORDS.details(change, _MOST_PROPERTIES))
    cells = words, _quote(change.name), _WORDS.kind(change), details
    return f"| {' | '.join(map(cell, cells))} |"


def _table(rows: list[str]) -> str:
    return "\n".join([_HEADER, *rows]) if rows else ""


def _hint(hint: Hint) -> str:
    edit = block(hint.edit.text, "yaml") if hint.edit else ""
    return _paragraphs(" ".join(_WORDS.before_edit(hint)), edit, " ".join(_WORDS.after_edit(hint)))


def _warning(finding: Finding) -> str:
    place = f"{finding.file}:{finding.line}" if finding.line else finding.file
    return f"- {_quote(place)}: {prose(shorten(f'{finding.cause} {finding.fix}', 1000))}"


def _collapsed(title: str, *parts: str, is_open: bool = False) -> str:
    tag = "<details open>" if is_open else "<details>"
    return _paragraphs(f"{tag}<summary>{title}</summary>", *parts, "</details>") if any(parts) else ""


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _fitting(parts: list[str], room: int, separator: str, what: str) -> str:
    """A part is shown whole or not at all: half of an edit must never be pasted."""
    shown = _count_fitting([_size(part) for part in parts], room)
    rest = _left_out(f"{len(parts) - shown} of the {what}") if shown < len(parts) else ""
    return _paragraphs(separator.join(parts[:shown]), rest)


def _count_fitting(sizes: list[int], room: int) -> int:
    return len([total for total in accumulate(sizes) if total <= room])


def _size(*parts: str) -> int:
    return sum(byte_length(part) + 2 for part in parts)  # With its separator.


def _left_out(what: str) -> str:
    return f"Left out for lack of room: {what}. `--format text` shows everything."
