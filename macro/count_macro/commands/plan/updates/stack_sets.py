"""Whether a change to a StackSet's `StackInstancesGroup` deletes one of its stacks."""

from itertools import product

from ....analysis.differences import Differ, part_at
from ....analysis.symbols import items_of, unknown
from ....core.values import Json

_TARGETS = ("Accounts", "OrganizationalUnitIds", "AccountsUrl")


def loses_stack(old: Json, new: Json, differ: Differ) -> bool | None:
    """None if that rests on a value that is not known. How the stacks are sorted into groups does not matter."""
    before, after = _places(old), _places(new)
    gone = before - after
    kept = [list(place) for place in before & after]
    if not gone:
        return None if differ(kept, kept) else False
    is_known = all(isinstance(part, str) for place in gone | after for part in place)
    return True if is_known else None


def _places(groups: Json) -> set[tuple[Json, Json]]:
    """Each account or organizational unit, with each of its regions."""
    places: set[tuple[Json, Json]] = set()
    for group in items_of(groups):
        targets = part_at(group, ("DeploymentTargets",))
        if part_at(targets, ("AccountFilterType",)) in (None, "NONE", "UNION"):
            names = [name for kind in _TARGETS for name in items_of(part_at(targets, (kind,)))]
        else:
            names = [unknown(targets)]  # The accounts narrow the units, so even one more can take a stack away.
        regions = items_of(part_at(group, ("Regions",)))
        places.update(product(map(_hashable, names), map(_hashable, regions)))
    return places


def _hashable(value: Json) -> Json:
    return unknown(value) if isinstance(value, dict | list) else value
