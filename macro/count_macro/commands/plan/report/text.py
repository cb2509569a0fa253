"""A report for a terminal or a log."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from ....reporting.escaping import printable
from ..changes import Action, Change, Standing
from .approvals import entries_to_add, file_to_edit
from .groups import Group, grouped
from .model import Plan, Report, said_once
from .sentences import PLAIN, action, standings, totals

Tone = Literal["plain", "heading", "good", "notable", "grave"]
_MARKS = {Action.ADD: "+", Action.CHANGE: "~", Action.REMOVE: "-"}
_MOST_PROPERTIES, _MOST_FAILURES, _MOST_ENTRIES = 12, 10, 3


class Line(NamedTuple):
    text: str
    tone: Tone = "plain"


def as_lines(report: Report, verbose: bool = False) -> list[Line]:
    """Paragraphs with a blank line between them. The last has the totals."""
    groups = grouped(report, verbose)
    paragraphs = [
        _stacks(report, groups) if report.is_project else _one_stack(report.plans[0], groups, verbose),
        *_hints(report),
        _failures(report, verbose),
        _entries(report, verbose),
        _closing(report),
    ]
    lines: list[Line] = []
    for paragraph in filter(None, map(list, paragraphs)):
        lines += [*paragraph, Line("")]
    return [Line(printable(text), tone) for text, tone in lines[:-1]]


def _one_stack(plan: Plan, groups: list[Group], verbose: bool) -> Iterator[Line]:
    if plan.heading:
        yield Line(plan.heading, "heading")
    if verbose:
        yield from _by_loop(groups)
    else:
        yield from _rows(groups)
    if plan.outputs:
        yield Line(_outputs(plan))


def _by_loop(groups: list[Group]) -> Iterator[Line]:
    by_title = defaultdict(list)
    for group in groups:
        change = group.first
        title = f"Loop {change.loop}" if change.loop else "Outside loops"
        by_title[f"{title} in {change.stack}" if change.stack else title].append(group)
    for title, members in by_title.items():
        yield Line(f"{title}:", "heading")
        yield from _rows(members)


def _stacks(report: Report, groups: list[Group]) -> Iterator[Line]:
    """Each stack has a line with its totals. What several stages share stands once, above them."""
    sections: dict[tuple[Plan, ...], list[Line]] = defaultdict(list)
    for group in groups:
        sections[tuple(group.plans)] += _rows([group])
    outputs = said_once(report, lambda plan: [(plan.template, _outputs(plan))] if plan.outputs else [])
    for (_, text), plans in outputs.items():
        sections[tuple(plans)].append(Line(f"  {text}"))
    for plan in report.plans:
        for shared, lines in sections.items():
            if len(shared) > 1 and shared[0] is plan:
                yield Line(f"{PLAIN.stacks(shared)}:", "heading")
                yield from lines
        outcome = "no changes" if plan.is_quiet else totals(plan.totals, with_zeros=False)
        line = f"{PLAIN.stacks([plan])}: {outcome}. {plan.heading}"
        yield Line(line.rstrip(), "grave" if plan.fails else "heading")
        yield from sections.get((plan,), ())
    for each in report.unplanned:
        yield Line(f"{each.template} ({each.env}): not planned, for an error.", "grave")
    for template in report.abandoned:
        yield Line(PLAIN.abandoned(template), "notable")


def _rows(groups: list[Group]) -> Iterator[Line]:
    names = {group.first.name for group in groups}
    for group in groups:
        change = group.first
        indent = "    " if change.entry.source in names else "  "
        mark = _MARKS.get(change.action, "!" if change.is_certain else "?")
        yield Line(f"{indent}{mark} {group.title(PLAIN)} ({group.kind(PLAIN)}): {action(change)}", _tone(change))
        for detail in group.details(PLAIN, _MOST_PROPERTIES):
            yield Line(f"{indent}    {detail}")


def _tone(change: Change) -> Tone:
    if change.standing is Standing.FAILS:
        return "grave"
    return "good" if change.action is Action.ADD else "notable"


def _outputs(plan: Plan) -> str:
    return f"Outputs: {', '.join(PLAIN.outputs(plan))}."


def _hints(report: Report) -> Iterator[Iterable[Line]]:
    def paragraphs(plan: Plan) -> Iterator[tuple[str, ...]]:
        for hint in plan.advice.hints:
            edit = [f"    {line}" for line in hint.edit.lines.splitlines()] if hint.edit else []
            yield (*PLAIN.before_edit(hint), *edit, *PLAIN.after_edit(hint))
        yield tuple(PLAIN.obstacles(plan.advice.beyond_keep))

    for lines, plans in said_once(report, paragraphs).items():
        if lines and report.is_project:
            yield map(Line, [f"For {PLAIN.stacks(plans)}:", *lines])
        else:
            yield map(Line, lines)


def _failures(report: Report, verbose: bool) -> Iterator[Line]:
    failures = PLAIN.failures(report)
    shown = failures if verbose else failures[:_MOST_FAILURES]
    for reason, fix in shown:
        yield Line(reason, "grave")
        yield Line(f"    {fix}")
    if len(shown) < len(failures):
        yield Line(f"--verbose shows {len(failures) - len(shown)} more reasons.")


def _entries(report: Report, verbose: bool) -> Iterator[Line]:
    entries = entries_to_add(report)
    shown = entries if verbose else entries[:_MOST_ENTRIES]
    if entries:
        yield Line(f"If a loss is meant, approve it in {file_to_edit(report)}:")
    for entry in shown:
        yield from (Line(f"    {line}") for line in entry.splitlines())
    if len(shown) < len(entries):
        yield Line(f"--verbose shows {len(entries) - len(shown)} more entries.")


def _closing(report: Report) -> Iterator[Line]:
    yield from (Line(f"Approved: {sentence}") for sentence in PLAIN.approvals(report))
    yield from (Line(f"Assumed: {sentence}") for sentence in PLAIN.assumptions(report))
    tone: Tone = "grave" if report.fails or report.unplanned else "heading"
    yield Line(f"Plan: {totals(report.totals)}.", tone)
    if sentence := standings(report):
        yield Line(sentence, tone)
