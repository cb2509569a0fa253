"""A plan for a pull request or a job summary: the verdict, the losses, and then the rest, as far as there is room."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from ....core.diagnostics import shorten
from ....core.values import Json, byte_length
from ....reporting.escaping import block, cell, code, prose
from ....reporting.findings import Finding, in_order
from ..verdict import Standing
from .sentences import Sentences, action, gravity, standings, totals

# GitHub takes 65,536 characters in a comment. This counts bytes, and leaves a pipeline room for a title and a link.
MOST_BYTES = 64_000
_FRAME = 2_000  # For the verdict, the headings, and the lines that say what is left out.
_FOR_WARNINGS, _FOR_HINTS = 4_000, 12_000
_OPEN_ROWS, _FEWEST_ROWS, _MOST_PROPERTIES = 25, 10, 4
_HEADER = "| Action | Resource | Type | Details |\n|---|---|---|---|"


def _quote(text: str) -> str:
    return code(shorten(text, 600))


_WORDS = Sentences(_quote, prose)


def as_markdown(data: Json, warnings: Sequence[Finding] = ()) -> str:
    """`warnings` are those of stderr, which nobody who reads the page would see."""
    losses = _by_urgency([resource for resource in data["resources"] if resource["loss"]])
    others = [resource for resource in data["resources"] if not resource["loss"]]
    cautions = _fitting([*map(_warning, in_order(warnings))], _FOR_WARNINGS, "\n", "warnings")
    advice = [*map(_hint, data["hints"]), *_WORDS.obstacles(data["beyond_keep"])]
    room = MOST_BYTES - _FRAME - byte_length(cautions)
    # The names of the losses come before hints, and hints before the details of the losses.
    hints = _fitting(advice, min(_FOR_HINTS, room - _size([*map(_name, losses)])), "\n\n", "hints")
    room -= byte_length(hints)
    rows, named = _rows(losses, room)
    room -= _size([*rows, named])
    more_rows, more_named = _rows(others, room)
    room -= _size([*more_rows, more_named])
    outputs = _fitting([_WORDS.output(output) for output in data["outputs"]], room, ", ", "outputs")
    parts = [
        f"### {_verdict(data, losses)}",
        f"{totals(data)} {standings(data)}".strip(),
        _table(rows[:_OPEN_ROWS]),
        _collapsed(f"More losses: {len(losses) - len(rows[:_OPEN_ROWS])}", _table(rows[_OPEN_ROWS:]), named),
        _collapsed("Can Keep save them?", hints, is_open=hints.count("\n") < _OPEN_ROWS),
        _collapsed(f"Added or changed: {len(others)}", _table(more_rows), more_named, is_open=len(others) <= 10),
        _collapsed(f"Outputs: {len(data['outputs'])}", outputs),
        _collapsed("Warnings", cautions, is_open=len(warnings) <= 3),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _by_urgency(losses: list[Json]) -> list[Json]:
    """What SAM made stays under its source, unless only one of the two fails the plan."""
    families: dict[tuple[str, str], list[Json]] = {}
    for resource in losses:
        families.setdefault((resource["source"] or resource["name"], resource["loss"]), []).append(resource)
    ranked = sorted(families.values(), key=lambda family: min(map(_urgency, family)))
    return [resource for family in ranked for resource in family]


def _urgency(resource: Json) -> tuple[int, ...]:
    standing = list(Standing).index(resource["loss"])
    return standing, not resource["holds_data"], not resource["certain"], -gravity(resource["action"])


def _verdict(data: Json, losses: list[Json]) -> str:
    if not losses:
        return "Nothing is replaced or removed" if data["resources"] or data["outputs"] else "No changes"
    counted = [resource for resource in losses if resource["loss"] == Standing.FAILS] or losses
    sure = sum(resource["certain"] for resource in counted)
    count, verb = (sure, "would") if sure else (len(counted), "may")
    verdict = f"{count} resource{'s' * (count != 1)} {verb} be replaced or removed"
    verdict += f", and {len(counted) - count} more may be" if count < len(counted) else ""
    return f"Stop: {verdict}" if data["destructive"] else f"Passes, although {verdict}"


def _rows(resources: list[Json], room: int) -> tuple[list[str], str]:
    """As many rows as leave room to name all the other resources, and those names. A few rows come before that."""
    rows, names = [*map(_row, resources)], [*map(_name, resources)]
    sizes = [0, *accumulate(_size([row]) for row in rows)]
    named = [0, *accumulate(_size([name]) for name in names)]
    fewest = max(n for n in range(min(_FEWEST_ROWS, len(rows)) + 1) if n == 0 or sizes[n] <= room // 8)
    count = max(n for n in range(len(rows) + 1) if n == fewest or sizes[n] + named[-1] - named[n] <= room)
    rest = resources[count:]
    return rows[:count], _by_action(rest, _count_fitting(names[count:], room - sizes[count]))


def _by_action(resources: list[Json], shown: int) -> str:
    groups: dict[str, list[str]] = {}
    for resource in resources[:shown]:
        groups.setdefault(action(resource), []).append(_name(resource))
    lines = [f"{words.capitalize()}: {', '.join(names)}." for words, names in groups.items()]
    if left := Counter(map(action, resources[shown:])):
        lines.append(_left_out(", ".join(f"{count} {words}" for words, count in left.items())))
    return "\n\n".join(lines)


def _name(resource: Json) -> str:
    return _quote(resource["name"])


def _row(resource: Json) -> str:
    words = f"**{action(resource)}**" if resource["loss"] == Standing.FAILS else action(resource)
    details = "<br>".join(_WORDS.details(resource, _MOST_PROPERTIES))
    return f"| {' | '.join(map(cell, (words, _name(resource), _WORDS.kind(resource), details)))} |"


def _table(rows: list[str]) -> str:
    return "\n".join([_HEADER, *rows]) if rows else ""


def _hint(hint: Json) -> str:
    edit = block(hint["text"], "yaml") if hint["text"] else ""
    return "\n\n".join(filter(None, (" ".join(_WORDS.before_edit(hint)), edit, " ".join(_WORDS.after_edit(hint)))))


def _warning(finding: Finding) -> str:
    place = f"{finding.file}:{finding.line}" if finding.line else finding.file
    return f"- {_quote(place)}: {prose(shorten(f'{finding.cause} {finding.fix}', 1000))}"


def _collapsed(summary: str, *parts: str, is_open: bool = False) -> str:
    body = "\n\n".join(filter(None, parts))
    return f"<details{' open' * is_open}><summary>{summary}</summary>\n\n{body}\n\n</details>" if body else ""


def _fitting(parts: list[str], room: int, separator: str, what: str) -> str:
    """A part is shown whole or not at all: half of an edit must never be pasted."""
    shown = _count_fitting(parts, room)
    rest = _left_out(f"{len(parts) - shown} of the {what}") if shown < len(parts) else ""
    return "\n\n".join(filter(None, (separator.join(parts[:shown]), rest)))


def _count_fitting(parts: list[str], room: int) -> int:
    return sum(size <= room for size in accumulate(_size([part]) for part in parts))


def _size(parts: list[str]) -> int:
    return sum(byte_length(part) + 2 for part in parts)  # With its separator.


def _left_out(what: str) -> str:
    return f"Left out for lack of room: {what}. `--format text` shows everything."
