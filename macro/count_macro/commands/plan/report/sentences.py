"""What the text and the Markdown say of a plan, in the same words."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ....core.diagnostics import counted, shorten
from ..changes import Action, Change, Edit, Standing, gravity
from ..hints.renames import Hint, Rename
from .model import Plan, Report, said_once, shown_path, shown_values

_MOST_LISTED = 10
_FATES = {
    "retained": "retained by its {}: it leaves the stack and is not deleted",
    "snapshot": "deleted after a snapshot, by its {}",
    "unknown": "its {} is not known",
}
_STANDINGS = {Standing.FAILS: "not allowed", Standing.ALLOWED: "allowed", Standing.IGNORED: "ignored as not certain"}


def totals(counts: Counter[str], with_zeros: bool = True) -> str:
    always = (Action.ADD, Action.CHANGE, Action.REPLACE, Action.REMOVE, "unchanged") if with_zeros else ()
    return ", ".join(f"{count} {word}" for word, count in counts.items() if count or word in always)


def standings(report: Report) -> str:
    """Empty unless some loss is let pass."""
    counts = Counter(change.standing for plan in report.plans for change in plan.changes)
    listed = ", ".join(f"{counts[each]} {words}" for each, words in _STANDINGS.items() if counts[each])
    return f"Losses: {listed}." if counts[Standing.ALLOWED] or counts[Standing.IGNORED] else ""


def action(change: Change) -> str:
    passes = change.standing in (Standing.ALLOWED, Standing.IGNORED)
    return f"{change.action} ({change.standing})" if passes else change.action


@dataclass(frozen=True)
class Sentences:
    """The wording for one format. A template's text goes through `quote`, and a sentence that may hold some `say`."""

    quote: Callable[[str], str]
    say: Callable[[str], str]

    def type_of(self, change: Change) -> str:
        name = self.quote(shorten(change.entry.type, 255))
        return f"{name}, holds data" if change.holds_data else name

    def kind(self, change: Change) -> str:
        source = change.entry.source
        return f"{self.type_of(change)}, from {self.quote(source)}" if source else self.type_of(change)

    def details(self, change: Change, most_properties: int) -> Iterator[str]:
        if change.reason:
            yield self.say(shorten(change.reason, 600))
        edits = sorted(change.edits, key=lambda edit: gravity(edit.action), reverse=True)
        for edit in edits[:most_properties]:
            yield self._property(change, edit)
        if len(edits) > most_properties:
            yield f"and {len(edits) - most_properties} more, which {self.quote('--format json')} lists"
        if not change.fate:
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
        elif isinstance(found.old, list) and isinstance(found.new, list):
            line += f": {counted(len(found.old), 'item')} -> {len(found.new)}"
        notes = ["forces replacement"] if edit.action is Action.REPLACE else []
        if edit.reason:
            notes.append(self.say(shorten(edit.reason, 600)))
        return f"{line} ({': '.join(notes)})" if notes else line

    def _value(self, value: str | None) -> str:
        return "(not set)" if value is None else self.quote(json.dumps(value, ensure_ascii=False))

    def outputs(self, plan: Plan) -> list[str]:
        return [f"{self.quote(name)} {done}" for name, done in plan.outputs.items()]

    def stacks(self, plans: Iterable[Plan]) -> str:
        """As in `web.yaml (dev, prod)`."""
        by_template = defaultdict(list)
        for plan in plans:
            by_template[plan.template].append(self.quote(plan.env))
        return _listed([f"{self.quote(name)} ({', '.join(envs)})" for name, envs in by_template.items()], ", ")

    def abandoned(self, template: str) -> str:
        return (
            f"{self.quote(template)} has gone. Nothing deletes its stack: delete that yourself, if it is meant to go."
        )

    def failures(self, report: Report) -> list[tuple[str, str]]:
        """Each reason for which an update fails, with its way round. The certain ones come first."""
        said = said_once(report, lambda plan: [(each, plan.standing(each)) for each in plan.failures])
        sentences = []
        for (failure, standing), plans in sorted(said.items(), key=lambda pair: not pair[0][0].certain):
            verdict = "The update fails" if failure.certain else "The update may fail"
            if standing is Standing.IGNORED:
                verdict += " (ignored)"
            if failure.resource:
                verdict += f" at {self.quote(failure.resource)}"
            if report.is_project:
                verdict += f" in {self.stacks(plans)}"
            sentences.append((f"{verdict}. {self.say(shorten(failure.reason, 1000))}", self.say(failure.fix)))
        return sentences

    def assumptions(self, report: Report) -> list[str]:
        sentences = []
        for sentence, plans in said_once(report, lambda plan: plan.assumptions).items():
            place = f"In {self.stacks(plans)}: " if len(plans) < len(report.plans) else ""
            sentences.append(place + self.say(sentence))
        return sentences

    def approvals(self, report: Report) -> list[str]:
        sentences = []
        for each in report.approvals:
            place = f" in {self.quote(each.env)}" if each.env else ""
            subject = self.quote(each.item or each.resource or "")
            sentences.append(f"the loss of {subject}{place}: {self.say(shorten(each.reason, 600))}")
        return sentences

    def before_edit(self, hint: Hint) -> Iterator[str]:
        """What a hint says above the text to paste."""
        yield _listed([f"{self.quote(each.old)} looks like {self.quote(each.new)}" for each in hint.renames]) + "."
        if hint.guesses:
            guesses = [f"{self.quote(old)} was renamed to {self.quote(new)}" for old, new in hint.guesses]
            proviso = _listed(guesses, ", and ")
            yield f"Follow this hint only if {proviso}. Otherwise it hands one item's data to another."
        edit = hint.edit
        if edit:
            place = self.quote(".".join(map(str, edit.holder)).removeprefix("Resources."))
            if "/" in hint.renames[0].old or edit.file != edit.document.name:
                place += f" of {self.quote(edit.file)}"
            key = self.quote(edit.replaces)
            how = f"merge this into {key} in {place}" if edit.merges else f"replace {key} in {place} with"
            yield f"To keep {'it' if len(hint.renames) == 1 else 'them'}, {how}:"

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


PLAIN = Sentences(quote=str, say=str)  # For a format that escapes each whole line.


def _listed(items: list[str], separator: str = "; ") -> str:
    more = f" ({len(items) - _MOST_LISTED} more are in the JSON)" if len(items) > _MOST_LISTED else ""
    return separator.join(items[:_MOST_LISTED]) + more
