"""A report for a pull request or a job summary: the verdict, the losses, and then the rest, as far as there is room."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate

from ....core.diagnostics import counted, shorten
from ....core.values import byte_length
from ....reporting.escaping import block, cell, code, prose
from ....reporting.findings import Finding, in_order
from ..changes import Standing, gravity
from .approvals import entries_to_add, file_to_edit
from .groups import Group, grouped
from .model import Plan, Report, said_once
from .sentences import Sentences, action, standings, totals

# GitHub takes 65,536 characters in a comment. This counts bytes, and leaves a pipeline room for a title and a link.
MOST_BYTES = 64_000
_FRAME = 3_000  # For the verdict, the headings, and the lines that say what is left out.
_FOR_A_LIST, _FOR_HINTS = 4_000, 12_000
_OPEN_ROWS, _MOST_PROPERTIES = 25, 4


def _quote(text: str) -> str:
    return code(shorten(text, 600))


_WORDS = Sentences(_quote, prose)


def as_markdown(report: Report, verbose: bool = False) -> str:
    """The page repeats the warnings, since nobody who reads it sees stderr."""
    groups = grouped(report, verbose)
    page = _Page(report.is_project)
    losses = _by_urgency([group for group in groups if group.first.standing])
    others = [group for group in groups if not group.first.standing]
    findings = in_order(report.findings)
    # Room is given out in this order: what stops the update, the names of the losses, and then what explains them.
    errors = page.listed([_finding(each) for each in findings if each.severity == "error"], "errors")
    failures = page.listed([f"{reason} {fix}" for reason, fix in _WORDS.failures(report)], "reasons")
    gone = page.listed([_WORDS.abandoned(template) for template in report.abandoned], "templates that have gone")
    assumptions = page.listed(_WORDS.assumptions(report), "assumptions")
    warnings = page.listed([_finding(each) for each in findings if each.severity == "warning"], "warnings")
    approved = page.listed(_WORDS.approvals(report), "approvals")
    page.reserve_names(losses)
    entries = page.fitting([block(entry, "toml") for entry in entries_to_add(report)], _FOR_A_LIST, "entries")
    hints = page.fitting(list(_hints(report)), _FOR_HINTS, "hints")
    rows, named = page.rows(losses)
    stacks = page.fitting([_stack(plan) for plan in report.plans if report.is_project], _FOR_HINTS, "stacks", "<br>")
    more_rows, more_named = page.rows(others)
    outputs = page.listed(_outputs(report), "outputs", MOST_BYTES)
    parts = [
        f"### {_verdict(report)}",
        "" if report.is_project else prose(shorten(report.plans[0].heading, 1000)),
        f"Plan: {totals(report.totals)}. {standings(report)}".strip(),
        errors,
        page.table(rows[:_OPEN_ROWS]),
        _collapsed(f"More losses: {_count(losses[len(rows[:_OPEN_ROWS]) :])}", page.table(rows[_OPEN_ROWS:]), named),
        failures,
        gone,
        _collapsed("Approved", approved, is_open=True),
        _collapsed("If a loss is meant", entries and f"Approve it in {_quote(file_to_edit(report))}:", entries),
        _collapsed("Can Keep save them?", hints, is_open=hints.count("\n") < _OPEN_ROWS),
        _collapsed(f"Added or changed: {_count(others)}", page.table(more_rows), more_named, is_open=len(others) <= 10),
        _collapsed(f"Stacks: {len(report.plans)}", stacks) if len(report.plans) > 10 else stacks,
        _collapsed("Outputs", outputs),
        _collapsed("Assumed", assumptions, is_open=assumptions.count("\n") < 3),
        _collapsed("Warnings", warnings, is_open=warnings.count("\n") < 3),
    ]
    return _paragraphs(*parts) + "\n"


class _Page:
    """The room that is left on the page. Each part that it writes takes its share."""

    def __init__(self, names_stacks: bool) -> None:
        self._names_stacks = names_stacks
        self._room = MOST_BYTES - _FRAME
        self._reserved = 0

    def reserve_names(self, groups: list[Group]) -> None:
        """Keeps room to name these resources, and for the first few rows, until `rows` is called."""
        self._reserved = sum(_size(*self._names(group)) for group in groups) + min(
            _FOR_A_LIST, _size(*map(self._row, groups[:3]))
        )

    def listed(self, sentences: list[str], what: str, most: int = _FOR_A_LIST) -> str:
        return self.fitting([f"- {sentence}" for sentence in sentences], most, what, "\n")

    def fitting(self, parts: list[str], most: int, what: str, separator: str = "\n\n") -> str:
        """A part is shown whole or not at all: half of an edit must never be pasted."""
        shown = _count_fitting([_size(part) for part in parts], min(most, self._room - self._reserved))
        self._room -= _size(*parts[:shown])
        rest = _left_out(f"{len(parts) - shown} of the {what}") if shown < len(parts) else ""
        return _paragraphs(separator.join(parts[:shown]), rest)

    def rows(self, groups: list[Group]) -> tuple[list[str], str]:
        """The first groups as rows, and the rest by name. If not all names fit, a few rows are still shown."""
        self._reserved = 0
        rows = [self._row(group) for group in groups]
        as_names = [_size(*self._names(group)) for group in groups]
        in_place_of_names = [max(0, _size(row) - size) for row, size in zip(rows, as_names, strict=True)]
        count = _count_fitting(in_place_of_names, self._room - sum(as_names))
        if sum(as_names) > self._room:
            count = _count_fitting([_size(row) for row in rows[:10]], self._room // 8)
        self._room -= _size(*rows[:count])
        return rows[:count], self._by_action(groups[count:])

    def table(self, rows: list[str]) -> str:
        titles = ["Action", "Resource", "Type", "Details"]
        if self._names_stacks:
            titles.insert(1, "Stack")
        return "\n".join([f"| {' | '.join(titles)} |", f"|{'---|' * len(titles)}", *rows]) if rows else ""

    def _row(self, group: Group) -> str:
        words = action(group.first)
        cells = [
            f"**{words}**" if group.first.standing is Standing.FAILS else words,
            group.title(_WORDS),
            group.kind(_WORDS),
            "<br>".join(group.details(_WORDS, _MOST_PROPERTIES)),
        ]
        if self._names_stacks:
            cells.insert(1, _WORDS.stacks(group.plans))
        return f"| {' | '.join(map(cell, cells))} |"

    def _names(self, group: Group) -> list[str]:
        """The last name says which stacks they are all in."""
        names = [_quote(change.name) for change in group.changes]
        if self._names_stacks:
            names[-1] += f" in {_WORDS.stacks(group.plans)}"
        return names

    def _by_action(self, groups: list[Group]) -> str:
        names = [(action(group.first), name) for group in groups for name in self._names(group)]
        shown = _count_fitting([_size(name) for _, name in names], self._room)
        by_action = defaultdict(list)
        for words, name in names[:shown]:
            by_action[words].append(name)
            self._room -= _size(name)
        lines = [f"{words.capitalize()}: {', '.join(listed)}." for words, listed in by_action.items()]
        if left := Counter(words for words, _ in names[shown:]):
            lines.append(_left_out(", ".join(f"{number} {words}" for words, number in left.items())))
        return _paragraphs(*lines)


def _by_urgency(losses: list[Group]) -> list[Group]:
    """What SAM made stays under its source, unless only one of the two fails the plan."""
    families = defaultdict(list)
    for group in losses:
        families[group.plans[0], group.first.entry.source or group.first.name, group.first.standing].append(group)
    ranked = sorted(families.values(), key=lambda family: min(map(_urgency, family)))
    return [group for family in ranked for group in family]


def _urgency(group: Group) -> tuple[int, ...]:
    change, holds_data = group.first, any(change.holds_data for change in group.changes)
    return [*Standing, None].index(change.standing), not holds_data, not change.is_certain, -gravity(change.action)


def _verdict(report: Report) -> str:
    stops = []
    if report.unplanned:
        stops.append(f"{counted(len(report.unplanned), 'stack')} cannot be planned")
    refusals = [each for plan in report.plans for each in plan.failures if plan.standing(each) is Standing.FAILS]
    if refusals:
        stops.append("the update fails" if any(each.certain for each in refusals) else "the update may fail")
    if losses := _losses(report, Standing.FAILS):
        stops.append(losses)
    if stops:
        return f"Stop: {'; '.join(stops)}"
    if losses := _losses(report, Standing.ALLOWED, Standing.IGNORED):
        return f"Passes, although {losses}"
    if any(plan.failures for plan in report.plans):
        return "Passes, although the update may fail"
    return "No changes" if all(plan.is_quiet for plan in report.plans) else "Nothing is replaced or removed"


def _losses(report: Report, *wanted: Standing) -> str:
    losses = [change for plan in report.plans for change in plan.changes if change.standing in wanted]
    sure = len([change for change in losses if change.is_certain])
    if not sure:
        return f"{counted(len(losses), 'resource')} may be replaced or removed" if losses else ""
    more = f", and {len(losses) - sure} more may be" if sure < len(losses) else ""
    return f"{counted(sure, 'resource')} would be replaced or removed{more}"


def _count(groups: list[Group]) -> int:
    return sum(len(group.changes) * len(group.plans) for group in groups)


def _stack(plan: Plan) -> str:
    outcome = "no changes" if plan.is_quiet else totals(plan.totals, with_zeros=False)
    return f"{_WORDS.stacks([plan])}: {outcome}. {prose(plan.heading)}".rstrip()


def _outputs(report: Report) -> list[str]:
    said = said_once(report, _WORDS.outputs)
    return [f"{text} in {_WORDS.stacks(plans)}" if report.is_project else text for text, plans in said.items()]


def _hints(report: Report) -> Iterator[str]:
    def paragraphs(plan: Plan) -> Iterator[str]:
        for hint in plan.advice.hints:
            edit = block(hint.edit.lines, "yaml") if hint.edit else ""
            yield _paragraphs(" ".join(_WORDS.before_edit(hint)), edit, " ".join(_WORDS.after_edit(hint)))
        yield from _WORDS.obstacles(plan.advice.beyond_keep)

    for text, plans in said_once(report, paragraphs).items():
        yield f"For {_WORDS.stacks(plans)}: {text}" if report.is_project else text


def _finding(finding: Finding) -> str:
    place = finding.file_and_line
    words = prose(shorten(f"{finding.cause} {finding.fix}", 1000))
    return f"{_quote(place)}: {words}" if place else words


def _collapsed(title: str, *parts: str, is_open: bool = False) -> str:
    tag = "<details open>" if is_open else "<details>"
    return _paragraphs(f"{tag}<summary>{title}</summary>", *parts, "</details>") if any(parts) else ""


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _count_fitting(sizes: list[int], room: int) -> int:
    return len([total for total in accumulate(sizes) if total <= room])


def _size(*parts: str) -> int:
    return sum(byte_length(part) + 2 for part in parts)  # With its separator.


def _left_out(what: str) -> str:
    return f"Left out for lack of room: {what}. `--format text` shows everything."
