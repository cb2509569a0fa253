"""Shortens a report: rows are grouped by item and by change, and what a template's stages share is said once."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ....core.diagnostics import abridged
from ..changes import Change
from ..replacement.side import logical_id_of
from .model import Plan, Report
from .sentences import PLAIN, Sentences, action

_MOST_NAMED = 10  # Of the resources that are not lost.


class Group(NamedTuple):
    """Changes with one action, which all the `plans` have: a single one, an item's, or one change to many copies."""

    changes: list[Change]
    plans: list[Plan]

    @property
    def first(self) -> Change:
        return self.changes[0]

    def title(self, words: Sentences) -> str:
        if len(self.changes) == 1:
            return words.quote(self.first.name)
        if self.first.item:
            return words.quote(self.first.item)
        return f"{words.quote(_written_name(self.first))}, {len(self.changes)} copies"

    def kind(self, words: Sentences) -> str:
        if len(self.changes) == 1:
            return words.kind(self.first)
        return f"{len(self.changes)} resources" if self.first.item else words.type_of(self.first)

    def details(self, words: Sentences, most_properties: int) -> Iterator[str]:
        """Every loss is named."""
        by_details = defaultdict(list)
        for change in self.changes:
            by_details[tuple(words.details(change, most_properties))].append(change)
        first_details = next(iter(by_details))
        if len(self.changes) == 1:
            yield from first_details
        elif self.first.item:
            for details, changes in sorted(by_details.items(), key=lambda pair: not pair[0]):
                yield ": ".join(filter(None, (_names(changes, words), "; ".join(details))))
        else:
            yield from first_details
            if len(by_details) > 1:
                yield f"that is for {words.quote(self.first.name)}, and {words.quote('--verbose')} shows the others"
            yield _names(self.changes, words)


def grouped(report: Report, verbose: bool) -> list[Group]:
    """With `verbose`, each change of each plan is a group of its own."""
    if verbose:
        return [Group([change], [plan]) for plan in report.plans for change in plan.changes]
    shared: dict[Hashable, Group] = {}
    for plan in report.plans:
        for change in plan.changes:
            wording = change.name, change.entry.type, action(change), *PLAIN.details(change, len(change.edits))
            shared.setdefault((plan.template, change.item, wording), Group([change], [])).plans.append(plan)
    groups: dict[Hashable, Group] = {}
    for single in shared.values():
        key = tuple(single.plans), _likeness(single.first)
        groups.setdefault(key, Group([], single.plans)).changes.append(single.first)
    return sorted(groups.values(), key=lambda group: not group.first.item)


def _likeness(change: Change) -> Hashable:
    if change.item:
        return change.item, change.action, change.standing
    edits = tuple((edit.difference.path, edit.action, edit.reason) for edit in change.edits)
    return _written_name(change), change.entry.type, change.action, change.standing, change.reason, change.fate, edits


def _written_name(change: Change) -> str:
    """The loop's name, or the resource's own. What SAM made for a copy has the loop's name in place of the copy's."""
    source = logical_id_of(change.entry.source)
    if change.loop and source:
        return change.loop + change.logical_id.removeprefix(source)
    return change.loop or change.logical_id


def _names(changes: list[Change], words: Sentences) -> str:
    most = len(changes) if changes[0].standing else _MOST_NAMED
    return abridged([words.quote(change.name) for change in changes], most)
