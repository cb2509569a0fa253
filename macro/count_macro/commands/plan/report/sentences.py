"""What the text and the Markdown say of a plan, in the same words."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ....core.diagnostics import shorten
from ..changes import Action, Change, Edit, Standing, gravity
from ..hints.renames import Hint, Rename
from .model import Plan, shown_path, shown_values

_MOST_LISTED = 10
_FATES = {
    "retained": "retained by its {}: it leaves the stack and is not deleted",
    "snapshot": "deleted after a snapshot, by its {}",
    "unknown": "its {} is not known",
}
_STANDINGS = {Standing.FAILS: "not allowed", Standing.ALLOWED: "allowed", Standing.IGNORED: "ignored as not certain"}


def summary(plan: Plan) -> Iterator[str]:
    """The totals and, if --allow or --fail-on lets a loss pass, how many they let pass."""
    totals = [f"{count} {word}" for word, count in plan.totals.items() if count or not word.startswith("may")]
    yield f"Plan: {', '.join(totals)}."
    counts = Counter(change.standing for change in plan.changes)
    if counts[Standing.ALLOWED] or counts[Standing.IGNORED]:
        yield f"Losses: {', '.join(f'{counts[each]} {words}' for each, words in _STANDINGS.items() if counts[each])}."


def action(change: Change) -> str:
    passes = change.standing in (Standing.ALLOWED, Standing.IGNORED)
    return f"{change.action} ({change.standing})" if passes else change.action


@dataclass(frozen=True)
class Sentences:
    """The wording for one format. A template's text goes through `quote`, and a sentence that may hold some `say`."""

    quote: Callable[[str], str]
    say: Callable[[str], str]

    def kind(self, change: Change) -> str:
        notes = [self.quote(shorten(change.entry.type, 255))]
        if change.holds_data:
            notes.append("holds data")
        if change.entry.source:
            notes.append(f"from {self.quote(change.entry.source)}")
        return ", ".join(notes)

    def details(self, change: Change, most_properties: int) -> Iterator[str]:
        if change.reason:
            yield self.say(shorten(change.reason, 600))
        edits = sorted(change.edits, key=lambda edit: gravity(edit.action), reverse=True)
        for edit in edits[:most_properties]:
            yield self._property(change, edit)
        if len(edits) > most_properties:
            yield f"and {len(edits) - most_properties} more, which {self.quote('--format json')} lists"
        if not change.fate or _only_fails(change):
            return
        if change.fate.outcome in _FATES:
            yield _FATES[change.fate.outcome].format(change.fate.policy)
        elif change.holds_data:
            yield f"its data {'would be' if change.action.startswith('may') else 'is'} deleted"
        if change.fate.too_late:
            yield f"deploy the new {change.fate.policy} on its own first"

    def _property(self, change: Change, edit: Edit) -> str:
        found = edit.difference
        line = self.quote(shorten(shown_path(found.path), 200))
        if values := shown_values(change, edit):
            line += f": {' -> '.join(map(self._value, values))}"
        elif found.through:
            causes = _listed([self.quote(name) for name in found.through], ", ")
            line += f": {'changes' if found.sure else 'may change'} with {causes}"
        elif not found.sure:
            line += ": may change"
        notes = ["forces replacement"] if edit.action is Action.REPLACE else []
        if edit.reason:
            notes.append(self.say(shorten(edit.reason, 600)))
        return f"{line} ({': '.join(notes)})" if notes else line

    def _value(self, value: str | None) -> str:
        return "(not set)" if value is None else self.quote(json.dumps(value, ensure_ascii=False))

    def outputs(self, plan: Plan) -> list[str]:
        return [f"{self.quote(name)} {done}" for name, done in plan.outputs.items()]

    def before_edit(self, hint: Hint) -> Iterator[str]:
        """What a hint says above the text to paste."""
        yield _listed([f"{self.quote(each.old)} looks like {self.quote(each.new)}" for each in hint.renames]) + "."
        if hint.guesses:
            guesses = [f"{self.quote(old)} was renamed to {self.quote(new)}" for old, new in hint.guesses]
            proviso = _listed(guesses, ", and ")
            yield f"Follow this hint only if {proviso}. Otherwise it hands one item's data to another."
        if hint.edit:
            place = self.quote(hint.edit.loop)
            if "/" in hint.renames[0].old:
                place += f" of {self.quote(hint.edit.document.name)}"
            yield f"To keep {'it' if len(hint.renames) == 1 else 'them'}, replace {hint.edit.replaces} in {place} with:"

    def after_edit(self, hint: Hint) -> Iterator[str]:
        if hint.advice:
            yield self.say(hint.advice)
        if not hint.tried:
            return
        renames = sorted(hint.renames, key=lambda each: gravity(each.outcome), reverse=True)
        outcomes = [f"{self.quote(each.old)} {hint.outcome(each)}" for each in renames[:_MOST_LISTED]]
        rest = Counter(map(hint.outcome, renames[_MOST_LISTED:]))
        outcomes += [f"{count} more {outcome}" for outcome, count in rest.items()]
        edits = "that and the other edits, which it needs" if hint.needs_others else "that"
        yield f"With {edits}: {'; '.join(outcomes)}."
        yield from self.obstacles(hint.renames)
        if hint.other_losses:
            lost = [f"{self.quote(name)} {done}" for name, done in hint.other_losses]
            yield f"Other losses with that: {_listed(lost)}."

    def obstacles(self, renames: list[Rename]) -> Iterator[str]:
        """One sentence for all the resources that `Keep` cannot save for the same reason."""
        by_reason = defaultdict(list)
        for each in renames:
            if each.why:
                by_reason[each.why].append(f"{self.quote(each.old)} as {self.quote(each.new)}")
        for why, pairs in by_reason.items():
            yield f"Keep cannot save {_listed(pairs, ', ')}: {self.say(shorten(why, 600))}."


def _only_fails(change: Change) -> bool:
    """Whether CloudFormation would refuse the update, and so leave the resource and its data alone."""
    is_doubtful = change.action is Action.MAY_REPLACE and not change.reason
    return is_doubtful and all(edit.refused for edit in change.edits if edit.reason)


def _listed(items: list[str], separator: str = "; ") -> str:
    more = f" ({len(items) - _MOST_LISTED} more are in the JSON)" if len(items) > _MOST_LISTED else ""
    return separator.join(items[:_MOST_LISTED]) + more
