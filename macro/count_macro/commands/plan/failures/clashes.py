"""Finds a resource that takes a name, priority, range or attachment while another still has it.

An update creates and changes first, and deletes last. So whatever the old side holds is still held when the new
side's resources ask for it.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ....analysis.exclusives import Claim, claims_of
from ....analysis.resolver import TRUE
from ....analysis.schemas import schema_of
from ....analysis.symbols import Symbol, references_in, unknown
from ....core.diagnostics import shorten
from ....core.values import Json
from ..changes import Action, Change, ChangeSet
from ..replacement.side import Entry
from .failure import UpdateFailure
from .references import depends_on


class _Wish(NamedTuple):
    """A claim of a resource on the new side. Unless `is_steady`, it reads a value that the update may change."""

    change: Change
    claim: Claim
    is_steady: bool
    is_secret: bool


def clashes(changes: ChangeSet) -> Iterator[UpdateFailure]:
    return _Clashes(changes).failures()


class _Clashes:
    """The claims of the resources that come or change, beside those that the old side holds."""

    def __init__(self, changes: ChangeSet) -> None:
        self._changes = changes
        self._by_name = {change.name: change for change in changes.changes}
        self._wishes = {
            change.name: list(self._wishes_of(change))
            for change in changes.changes
            if change.name in changes.sides.new.resources
        }
        wishing = {self._by_name[name].entry.type for name, wishes in self._wishes.items() if wishes}
        live = changes.sides.live
        self._held: dict[object, list[tuple[str, Claim]]] = defaultdict(list)
        for name, entry in changes.sides.old.resources.items():
            if wishing and (live is None or name in live.resources):
                # A name is unique only among its own type, so no other type's schema is needed.
                for claim in claims_of(
                    entry.type, entry.properties, changes.sides.region, use_schemas=entry.type in wishing
                ):
                    self._held[claim.key].append((name, claim))

    def failures(self) -> Iterator[UpdateFailure]:
        """At most one for each resource."""
        taken: dict[object, list[_Wish]] = defaultdict(list)
        for wishes in self._wishes.values():
            found = []
            for wish in filter(self._is_new, wishes):
                found += [self._with_holder(wish, holder) for holder in self._holders(wish)]
                found += [_with_newcomer(wish, other) for other in taken[wish.claim.key]]
                found.append(self._with_retained(wish))
                taken[wish.claim.key].append(wish)
            failures = [failure for failure in found if failure]
            if failures:
                yield max(failures, key=lambda failure: failure.certain)

    def _wishes_of(self, change: Change) -> Iterator[_Wish]:
        """A claim within a resource that is made anew, such as a range in a new VPC, is a claim on something else."""

        def claims(*, with_doubtful: bool) -> Iterator[Claim]:
            def next_value(value: Json) -> Json:
                moves = any(found.sure or with_doubtful for found in self._changes.differ(value, value))
                return unknown("next", value) if moves else value

            return claims_of(change.entry.type, change.entry.properties, self._changes.sides.region, resolve=next_value)

        is_secret = change.secret or change.entry.secret or self._changes.sides.loops_over_secrets(change.stack)
        for claim, doubtful in zip(claims(with_doubtful=False), claims(with_doubtful=True), strict=True):
            yield _Wish(change, claim, claim.key == doubtful.key, is_secret)

    def _holders(self, wish: _Wish) -> list[str]:
        return [name for name, claim in self._held[wish.claim.key] if claim.meets(wish.claim)]

    def _is_new(self, wish: _Wish) -> bool:
        """Whether the resource asks for the thing in this update, as against keeping it."""
        if wish.change.name not in self._holders(wish):
            return True
        # A resource that is replaced only if its claim moves does not meet itself either way.
        return wish.change.is_replaced is True or (wish.change.is_replaced is None and wish.is_steady)

    def _with_holder(self, wish: _Wish, holder: str) -> UpdateFailure | None:
        if holder == wish.change.name:
            return self._with_itself(wish)
        change = self._by_name.get(holder)
        if change and (holder not in self._changes.sides.new.resources or change.action.removes):
            return self._with_leaver(wish, change)
        if change is None or any(own.claim.meets(wish.claim) for own in self._wishes[holder]):
            return _with_keeper(wish, holder, self._changes.sides.new.resources[holder])
        if change.is_replaced and not self._deletes_first(change):
            return self._with_leaver(wish, change)
        return self._with_giver(wish, change)

    def _with_itself(self, wish: _Wish) -> UpdateFailure | None:
        change, claim = wish.change, wish.claim
        if self._deletes_first(change) or change.old_type != change.entry.type:
            return None
        certain = _is_sure(wish) and change.is_replaced is True
        if change.is_replaced:
            reason = f"It is replaced and keeps {_thing(wish)}"
        else:
            reason = f"It may be replaced, and keeps {_thing(wish)}"
        reason += ", which the old one still has when the new one is made."
        fix = f"Give it another {claim.field} in the same update, or undo the change that replaces it."
        return UpdateFailure(change.name, certain, reason, fix)

    def _with_leaver(self, wish: _Wish, holder: Change) -> UpdateFailure:
        name = wish.change.name
        reason = f"It takes {_thing(wish, holder.entry)} while {holder.name} has it, since an update deletes last."
        if not (wish.claim.exclusive.is_refused or wish.claim.exclusive.is_name):
            reason += f" If AWS accepts that, deleting {holder.name} may undo it."
        if holder.fate and holder.fate.outcome == "retained":
            way_round = f"or import the retained {holder.name} under the new logical ID."
        elif holder.action.removes and wish.change.action is Action.ADD:
            way_round = f"keep the old logical ID, or remove {holder.name} in an update of its own first."
        else:
            way_round = f"or free it from {holder.name} in an update of its own first."
        exists = holder.entry.present == TRUE or self._changes.sides.live is not None
        certain = _is_sure(wish) and exists and holder.action is not Action.MAY_REMOVE
        return UpdateFailure(name, certain, reason, f"Give it another {wish.claim.field}, {way_round}")

    def _with_giver(self, wish: _Wish, holder: Change) -> UpdateFailure | None:
        """The holder stays and gives the thing up, which is in time only if it is updated first."""
        name, field = wish.change.name, wish.claim.field
        if not wish.claim.exclusive.is_refused or self._waits_for(name, holder.name):
            return None
        thing = _thing(wish, holder.entry)
        if any(name in self._holders(other) for other in self._wishes[holder.name]):
            reason = f"It takes {thing} from {holder.name}, which takes one from it, so neither can go first."
            fix = f"Move one of them to a free {field} in an update of its own first."
            return UpdateFailure(name, _is_sure(wish) and not self._deletes_first(holder), reason, fix)
        reason = f"It takes {thing} from {holder.name}, which may not have given it up by then."
        return UpdateFailure(name, False, reason, f"Give it a free {field}, or a DependsOn on {holder.name}.")

    def _with_retained(self, wish: _Wish) -> UpdateFailure | None:
        live, value = self._changes.sides.live, wish.claim.value
        if not (live and wish.claim.exclusive.is_name and isinstance(value, str)):
            return None
        for name, left in live.retained(wish.change.stack).items():
            is_named = left.physical_id == value or left.physical_id.endswith((f"/{value}", f":{value}"))
            if left.type == wish.change.entry.type and is_named:
                reason = f"It takes {_thing(wish)}, which {name} had when an earlier update retained it."
                fix = f"If that resource still exists, import or delete it, or choose another {wish.claim.field}."
                return UpdateFailure(wish.change.name, False, reason, fix)
        return None

    def _deletes_first(self, change: Change) -> bool:
        return schema_of(change.entry.type, self._changes.sides.region).deletes_first

    def _waits_for(self, name: str, other: str) -> bool:
        resources = self._changes.sides.new.resources
        seen = {name}
        waiting = [name]
        while waiting:
            current = waiting.pop()
            entry = resources[current]
            needs = {found.resource for found in references_in(entry.properties)} | set(depends_on(current, entry))
            waiting += (needs & resources.keys()) - seen
            seen |= needs
        return other in seen


def _with_keeper(wish: _Wish, holder: str, entry: Entry) -> UpdateFailure | None:
    """Two resources of the new side want one thing. Under different unknown conditions, they are taken not to meet."""
    if not wish.claim.is_sure or not wish.is_steady or entry.present not in (TRUE, wish.change.entry.present):
        return None
    reason = f"It takes {_thing(wish, entry)}, which {holder} has too."
    return UpdateFailure(wish.change.name, _is_sure(wish), reason, f"Give it another {wish.claim.field}.")


def _with_newcomer(wish: _Wish, other: _Wish) -> UpdateFailure | None:
    if other.change is wish.change or not other.claim.meets(wish.claim):
        return None
    return _with_keeper(wish, other.change.name, other.change.entry)


def _is_sure(wish: _Wish) -> bool:
    value = wish.claim.value
    is_set = not (isinstance(value, Symbol) and value.optional)
    return wish.claim.is_sure and wish.is_steady and is_set and wish.change.entry.present == TRUE


def _thing(wish: _Wish, other: Entry | None = None) -> str:
    """Names the property, and its value unless that is unknown or may be secret."""
    claim = wish.claim
    is_secret = wish.is_secret or (other is not None and other.secret)
    if isinstance(claim.value, str) and not is_secret:
        return f"the {claim.field} {json.dumps(shorten(claim.value, 200), ensure_ascii=False)}"
    return f"the same {claim.field}"
