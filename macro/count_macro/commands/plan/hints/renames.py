"""Hints that would save what a plan removes. What a hint promises comes from planning again with its edit."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from ....analysis.nested.parts import Part
from ....reporting.findings import InputError
from ..changes import Action, Change, Standing
from ..comparison import compare
from ..replacement.both_sides import Sides
from .edits import KeepEdit, LevelPlace, applied, keep_edit, key_edit, levels_of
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
    """An edit, or a piece of advice, that would undo some renames.

    `tried` says that a plan with `edit` gave the outcomes; with all hints' edits, if it `needs_others`.
    `other_losses` are the resources that the edit costs, and those inside a renamed one that are still lost.
    """

    renames: list[Rename]
    edit: KeepEdit | None = None
    advice: str = ""
    tried: bool = False
    needs_others: bool = False
    other_losses: tuple[tuple[str, Action], ...] = ()

    @property
    def guesses(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys(rename.only_if for rename in self.renames if rename.only_if))

    def outcome(self, rename: Rename) -> str | None:
        if not self.tried:
            return None
        return rename.outcome or "unchanged"


class Advice(NamedTuple):
    """The hints of a plan. `beyond_keep` are the seeming renames that no edit is offered for."""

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


def advise(sides: Sides, changes: list[Change]) -> Advice:
    return _Adviser(sides, changes).advise()


class _Adviser:
    def __init__(self, sides: Sides, changes: list[Change]) -> None:
        self._sides = sides
        self._now = _Trial({change.name: change for change in changes})

    def advise(self) -> Advice:
        written = [change for change in self._now.changes.values() if not change.entry.source]
        gone = [change for change in written if self._needs_a_hint(change)]
        added = [change for change in written if change.action is Action.ADD and not change.moved_from]
        pairs = lookalikes([change for change in gone if not change.moved_to], added, self._sides.region)
        proposals = self._proposals([pair for pair in pairs if not self._obstacle(pair)])
        proposed = {pair.old.name for proposal in proposals for pair in proposal.pairs}
        hints = self._hints(proposals)
        beyond = []
        for pair in (pair for pair in pairs if pair.old.name not in proposed):
            why = self._obstacle(pair)
            if not why and pair.is_another_item:
                why = f"{', '.join(pair.fixed)} would still change, which replaces it"
            if why:
                beyond.append(Rename(pair.old.name, pair.new.name, why=why))
            else:
                hints.append(_without_edit(pair))
        renamed = tuple(f"{rename.old}/" for hint in hints for rename in hint.renames)
        for change in gone:
            if change.moved_to and not change.name.startswith(renamed):
                beyond.append(Rename(change.name, change.moved_to, why="a name can be kept only within one stack"))
        return Advice(hints, beyond)

    def _needs_a_hint(self, change: Change) -> bool:
        is_gone = change.action.removes and change.name not in self._sides.new.resources
        return is_gone and change.standing is not Standing.ALLOWED

    def _part(self, pair: Pair) -> Part:
        return self._sides.new.stacks[pair.new.stack]

    def _obstacle(self, pair: Pair) -> str:
        """Why no edit may be written for the pair, if there is a reason."""
        parameters = self._part(pair).document.section("Parameters")
        if pair.old.name in self._sides.new.switched_off or pair.old.logical_id in parameters:
            return "a parameter, or a resource whose condition is false, has the old name"
        if (pair.old.is_item or pair.new.is_item) and self._sides.loops_over_secrets(pair.new.stack):
            return "its key may be a NoEcho value, which an edit would give away"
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
                by_loop[self._part(pair).document.name, loop_of(pair.new)].append(pair)
        proposals = []
        for (_, loop), group in by_loop.items():
            part = self._part(group[0])
            names = {pair.new.keys: pair.old.logical_id for pair in group}
            if edit := keep_edit(part.document, loop, names, part.origins):
                proposals.append(_Proposal(edit, group))
        return proposals

    def _rekeyings(self, pairs: list[Pair]) -> Iterator[_Proposal]:
        """For each level whose renamed items have copies in several loops."""
        groups: dict[tuple[str, LevelPlace], list[tuple[Pair, str, str]]] = defaultdict(list)
        for pair in pairs:
            document = self._part(pair).document
            levels = levels_of(document.tree, loop_of(pair.new)) if pair.in_one_loop else []
            if len(levels) == len(pair.old.keys) == len(pair.new.keys):
                by_level = zip(levels, pair.old.keys, pair.new.keys, strict=True)
                renamed = [(level, old, new) for level, old, new in by_level if old != new]
                if len(renamed) == 1:
                    level, old, new = renamed[0]
                    groups[document.name, level].append((pair, old, new))
        for (_, level), group in groups.items():
            members = [pair for pair, _, _ in group]
            old_keys = {new: old for _, old, new in group}
            if len({pair.new.loop for pair in members}) > 1 and len(old_keys) <= _MOST_REKEYED:
                edit = key_edit(self._part(members[0]).document, level, old_keys)
                if edit:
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
            if by_itself and (not with_all.tried or by_itself == with_all):
                hints.append(by_itself)
            else:
                hints.append(with_all._replace(needs_others=True))
        return hints

    def _hint(self, proposal: _Proposal, trial: _Trial) -> Hint:
        edit, pairs = proposal
        advice = ["Also write ${Each} for each %d."] if edit.numbers else []
        if trial.failure or not any(pair.old.name in trial.copies for pair in pairs):
            advice.append(trial.failure or "Keep works only with Transform: CountMacro.")
            return Hint([_rename(pair) for pair in pairs], edit, " ".join(advice))
        if edit.option == "Key":
            advice.append("Every loop that is Like this one follows, and a renamed item has its old key there too.")
        names = {pair.old.name for pair in pairs}
        inside = tuple(f"{name}/" for name in names)
        others = tuple(
            (name, change.action)
            for name, change in trial.changes.items()
            if trial.loses(name)
            and (not self._now.loses(name) or name.startswith(inside) or change.entry.source in names)
        )
        renames = [_rename(pair, trial.changes.get(pair.old.name)) for pair in pairs]
        return Hint(renames, edit, " ".join(advice), tried=True, other_losses=others)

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


def _without_edit(pair: Pair) -> Hint:
    name = pair.old.logical_id
    exploded = f"give its entry in the ExplodeMap the field ResourceName: {name}"
    way = exploded if pair.new.loop else f"name it {name} again"
    return Hint([_rename(pair)], advice=f"To keep it, {way}.")


def _rename(pair: Pair, then: Change | None = None) -> Rename:
    """`then` is what happens to the resource under its old name."""
    why = _why_lost(then, pair.old) if then and then.action.destructive else ""
    return Rename(pair.old.name, pair.new.name, pair.guess, then.action if then else None, why)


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
