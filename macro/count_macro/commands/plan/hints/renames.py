"""Hints that would save what a plan removes. What a hint promises comes from planning again with its edit."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from ....analysis.nested import Part
from ....core.parameters import is_secret
from ....core.templates import section, walk
from ....engine.logical_ids import pascal
from ....reporting.findings import InputError
from ..comparison import Action, Change, ChangeSet, compare
from ..replacement.both_sides import Sides
from .edits import KeepEdit, Level, applied, keep_edit, key_edit, levels_of
from .lookalikes import Pair, lookalikes, loop_of

_MOST_TRIALS = 8  # Each is a whole plan. Beyond this many, edits are tried only together.
_PROTECTIONS = {"snapshot": 1, "retained": 2}
_MOST_REKEYED = 20  # Each nests one more Fn::If.


class Rename(NamedTuple):
    """A removed resource and the added one that it seems to have become.

    `only_if` is the rename, of a key or else of a name, that is only a guess. `outcome` is what would happen to the
    resource under its old name, where None is nothing. `why` says why that name would not save it.
    """

    old: str
    new: str
    only_if: tuple[str, str] | None = None
    outcome: Action | None = None
    why: str = ""


class Hint(NamedTuple):
    """`tried` says that a plan with `edit` gave the outcomes; with all hints' edits, if it `needs_others`.

    `other_losses` are the resources that the edit costs, and those inside a renamed one that are still lost.
    """

    renames: list[Rename]
    edit: KeepEdit | None = None
    advice: str = ""
    tried: bool = False
    needs_others: bool = False
    other_losses: tuple[Change, ...] = ()


class Advice(NamedTuple):
    """`beyond_keep` are the seeming renames that no edit is offered for."""

    hints: list[Hint]
    beyond_keep: list[Rename]


class _Trial(NamedTuple):
    """The plan with some edits, and the copies that it has; or why there is none."""

    changes: dict[str, Change]
    copies: Collection[str] = ()
    failure: str = ""

    def loses(self, name: str) -> bool:
        return name in self.changes and self.changes[name].action.destructive


class _Proposal(NamedTuple):
    edit: KeepEdit
    pairs: list[Pair]


def advise(sides: Sides, changes: ChangeSet, expected: Collection[str] = ()) -> Advice:
    """`expected` are the losses that the user has allowed, and so needs no hint for."""
    return _Adviser(sides, changes).advise(expected)


def has_secret_keys(change: Change, sides: Sides) -> bool:
    """Loops cannot read a NoEcho parameter, except in a snippet, or where only the other template has it as NoEcho."""
    origin = change.entry.origin
    parts = [side.stacks[change.stack] for side in (sides.old, sides.new) if change.stack in side.stacks]
    return bool(origin and not origin.counts) and any(map(_loops_over_secrets, parts))


def _loops_over_secrets(part: Part) -> bool:
    if part.expanded:
        return any(name in part.secrets for name in part.expanded.expansion.values_used)
    declared = part.document.section("Parameters")  # A deployed root does not tell which of them its loops read.
    return not part.name and any(name in declared and not is_secret(declared[name]) for name in part.secrets)


class _Adviser:
    def __init__(self, sides: Sides, changes: ChangeSet) -> None:
        self._sides = sides
        self._now = _Trial({change.name: change for change in changes.changes})

    def advise(self, expected: Collection[str]) -> Advice:
        written = [change for change in self._now.changes.values() if not change.entry.source]
        gone = [change for change in written if self._is_gone(change) and change.name not in expected]
        added = [change for change in written if change.action is Action.ADD and not change.moved_from]
        pairs = lookalikes([change for change in gone if not change.moved_to], added, self._sides.region)
        obstacles = {pair.old.name: why for pair in pairs if (why := self._obstacle(pair))}
        usable = [pair for pair in pairs if pair.old.name not in obstacles]
        proposals = self._proposals(usable)
        proposed = {pair.old.name for proposal in proposals for pair in proposal.pairs}
        hints = self._hints(proposals)
        for pair in usable:
            if pair.old.name not in proposed and pair.is_another_item:
                obstacles[pair.old.name] = f"{', '.join(pair.fixed)} would still change, which replaces it"
            elif pair.old.name not in proposed:
                hints.append(self._without_edit(pair))
        beyond = [Rename(old.name, new.name, why=obstacles[old.name]) for old, new, _ in pairs if old.name in obstacles]
        renamed = tuple(f"{rename.old}/" for hint in hints for rename in hint.renames)
        beyond += [
            Rename(change.name, change.moved_to, why="a name can be kept only within one stack")
            for change in gone
            if change.moved_to and not change.name.startswith(renamed)
        ]
        return Advice(hints, beyond)

    def _is_gone(self, change: Change) -> bool:
        return change.action in (Action.REMOVE, Action.MAY_REMOVE) and change.name not in self._sides.new.resources

    def _obstacle(self, pair: Pair) -> str:
        """Why no edit may be written for the pair, if there is a reason."""
        (old_keys, new_keys), document = pair.keys, self._sides.new.stacks[pair.new.stack].document
        if pair.old.name in self._sides.new.switched_off or pair.old.logical_id in section(document.tree, "Parameters"):
            return "a parameter, or a resource whose condition is false, has the old name"
        if any(has_secret_keys(change, self._sides) for change in (pair.old, pair.new)):
            return "its key may be a NoEcho value, which an edit would give away"
        written = () if self._sides.live else new_keys  # Against a stack, the new keys can come from it too.
        if any("?" in key and key not in written for key in old_keys + new_keys):
            return "its key is not known, as CloudFormation returns ? for other than ASCII; give the real list with -p"
        return ""

    def _proposals(self, pairs: list[Pair]) -> list[_Proposal]:
        """A `Keep` for each loop, except where one `Key` does as well for several."""
        chosen: list[_Proposal] = []
        rest = pairs
        for rekeying in list(self._rekeyings(pairs))[:_MOST_TRIALS]:
            taken = {pair.old.name for pair in rekeying.pairs}
            others = [pair for pair in rest if pair.old.name not in taken]
            with_key = [*chosen, rekeying, *self._keeps(others)]
            places = [(edit.document.name, edit.loop) for edit, _ in with_key]
            if len(set(places)) == len(places) and self._is_as_good(with_key, [*chosen, *self._keeps(rest)], taken):
                chosen, rest = [*chosen, rekeying], others
        return chosen + self._keeps(rest)

    def _keeps(self, pairs: list[Pair]) -> list[_Proposal]:
        by_loop = defaultdict(list)  # Stacks that share a file share its edit.
        for pair in pairs:
            if pair.new.entry.origin and not pair.is_another_item:
                by_loop[self._sides.new.stacks[pair.new.stack].document.name, loop_of(pair.new)].append(pair)
        proposals = []
        for (_, loop), group in by_loop.items():
            part = self._sides.new.stacks[group[0].new.stack]
            names = {pair.keys[1]: pair.old.logical_id for pair in group}
            if edit := keep_edit(part.document, loop, names, part.origins):
                proposals.append(_Proposal(edit, group))
        return proposals

    def _rekeyings(self, pairs: list[Pair]) -> Iterator[_Proposal]:
        """For each level whose renamed items have copies in several loops."""
        groups: dict[tuple[str, Level], list[tuple[Pair, str, str]]] = defaultdict(list)
        for pair in pairs:
            document = self._sides.new.stacks[pair.new.stack].document
            levels = levels_of(document.tree, loop_of(pair.new)) if pair.in_one_loop else []
            if levels and len(levels) == len(pair.keys[0]) == len(pair.keys[1]):
                renamed = [(level, old, new) for level, old, new in zip(levels, *pair.keys, strict=True) if old != new]
                for level, old, new in renamed if len(renamed) == 1 else ():
                    groups[document.name, level].append((pair, old, new))
        for (_, level), group in groups.items():
            members, old_keys = [pair for pair, _, _ in group], {new: old for _, old, new in group}
            is_group = len({loop_of(pair.new) for pair in members}) > 1
            document = self._sides.new.stacks[members[0].new.stack].document
            if is_group and len(old_keys) <= _MOST_REKEYED and (edit := key_edit(document, level, old_keys)):
                yield _Proposal(edit, members)

    def _is_as_good(self, with_key: list[_Proposal], with_keeps: list[_Proposal], names: set[str]) -> bool:
        """Whether the `Key` reaches all the `names`, saves some, and leaves nothing worse off than the `Keep`s do."""
        key, keeps = (self._try([edit for edit, _ in proposals]) for proposals in (with_key, with_keeps))
        keeps = self._now if keeps.failure else keeps
        reaches = all(name in key.copies for name in names) and not all(map(key.loses, names))
        lost = {name: change for name, change in key.changes.items() if key.loses(name)}
        return reaches and all(keeps.loses(name) and not _is_harsher(lost[name], keeps.changes[name]) for name in lost)

    def _hints(self, proposals: list[_Proposal]) -> list[Hint]:
        edits = [edit for edit, _ in proposals]
        together = self._try(edits)
        alone = [self._try([edit]) if len(edits) <= _MOST_TRIALS else None for edit in edits]
        hints = []
        for proposal, own in zip(proposals, alone, strict=True):
            with_all = self._hint(proposal, together)
            by_itself = self._hint(proposal, own) if own else None
            if by_itself and (not with_all.tried or _promise(by_itself) == _promise(with_all)):
                hints.append(by_itself)
            else:
                hints.append(with_all._replace(needs_others=True))
        return hints

    def _hint(self, proposal: _Proposal, trial: _Trial) -> Hint:
        edit, pairs = proposal
        advice = ["Also write ${Each} for each %d."] * edit.numbers
        if trial.failure or not any(pair.old.name in trial.copies for pair in pairs):
            advice.append(trial.failure or "Keep works only with Transform: CountMacro.")
            return Hint([self._rename(pair) for pair in pairs], edit, " ".join(advice))
        if edit.option == "Key":
            advice.append("Every loop that is Like this one follows, and a renamed item has its old key there too.")
        names = {pair.old.name for pair in pairs}
        inside = tuple(f"{name}/" for name in names)
        others = tuple(
            change
            for name, change in trial.changes.items()
            if trial.loses(name)
            and (not self._now.loses(name) or name.startswith(inside) or change.entry.source in names)
        )
        renames = [self._rename(pair, trial.changes.get(pair.old.name)) for pair in pairs]
        return Hint(renames, edit, " ".join(advice), tried=True, other_losses=others)

    def _without_edit(self, pair: Pair) -> Hint:
        name = pair.old.logical_id
        exploded = f"give its entry in the ExplodeMap the field ResourceName: {name}"
        way = exploded if pair.new.entry.origin else f"name it {name} again"
        return Hint([self._rename(pair)], advice=f"To keep it, {way}.")

    def _rename(self, pair: Pair, then: Change | None = None) -> Rename:
        why = _why_lost(then, pair.old) if then and then.action.destructive else ""
        return Rename(pair.old.name, pair.new.name, _guess(pair), then.action if then else None, why)

    def _try(self, edits: list[KeepEdit]) -> _Trial:
        if not edits:
            return self._now
        try:
            new = self._sides.edited(applied(edits))
        except InputError as error:
            first = error.first_error
            place = ".".join(map(str, first.path)) or first.file
            return _Trial({}, failure=f"Then mend {place}: {first.cause} {first.fix}")
        copies = {name for name, entry in new.resources.items() if entry.origin}
        return _Trial({change.name: change for change in compare(replace(self._sides, new=new)).changes}, copies)


def _promise(hint: Hint) -> object:
    return hint.tried, hint.renames, [(change.name, change.action) for change in hint.other_losses]


def _guess(pair: Pair) -> tuple[str, str] | None:
    """What must have been renamed for the two to be one resource, unless they plainly stand for the same item."""
    (old, new), origin = pair.keys, pair.new.entry.origin
    names = pair.old.logical_id, pair.new.logical_id
    if (not origin or origin.counts) and (not old or not new or old == new):  # A number tells nothing of the item.
        return None if loop_of(pair.old) == loop_of(pair.new) else names
    if old:
        before, after = ([key for key in keys if key not in others] for keys, others in ((old, new), (new, old)))
        if before and after:
            return ", ".join(before), ", ".join(after)
        return (", ".join(old), ", ".join(new)) if len(old) == len(new) and old != new else None
    words = {leaf for _, leaf in walk(pair.old.entry.properties) if isinstance(leaf, str)}
    named = all(key in words or _is_word_of(pascal(key), pair.old.logical_id) for key in new)
    return None if named or names[0].lower() == names[1].lower() else names


def _is_word_of(word: str, name: str) -> bool:
    return bool(re.search(f"{word}(?![a-z0-9])", name))


def _why_lost(then: Change, now: Change) -> str:
    """`then` is what happens to a resource under its old name, and `now` what happens without the edit."""
    gravest = [edit for edit in then.edits if edit.action is then.action]
    properties = ", ".join(dict.fromkeys(str(step) for edit in gravest for step in edit.difference.path[:1]))
    effect = "replaces" if then.action is Action.REPLACE else "may replace"
    why = f"{properties} would still change, which {effect} it" if properties else then.reason
    why = why or "no copy would get that name"
    if _is_harsher(then, now):
        why += ", and the DeletionPolicy that now protects it would not apply, so deploy an UpdateReplacePolicy first"
    return why


def _is_harsher(change: Change, other: Change) -> bool:
    protections = [_PROTECTIONS.get(each.fate.outcome if each.fate else "", 0) for each in (change, other)]
    return protections[0] < protections[1]
