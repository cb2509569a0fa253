"""Chooses which families become loops, names them, and links the chosen ones to each other."""

from collections.abc import Callable, Iterable, Sequence

from .families import Family, find_families
from .loops import Loop, LoopMaker
from .members import K, Member, by_kind
from .named_loops import loop_over, named_loop
from .naming import LoopNames
from .references import Targets
from .sharing import move_to_loops, shared_tables


def choose(maker: LoopMaker, members: list[Member], progress: Callable[[str], None]) -> list[Family]:
    """The families that make the best loops and share no entry, each after those that it refers to."""
    names = LoopNames(maker.editor.document)
    targets = Targets(maker.taken)
    chosen = []
    kinds = by_kind(members)
    for number, kind in enumerate(_targets_first(kinds), 1):
        progress(f"Comparing entries: type {number} of {len(kinds)}")
        left = kinds[kind]
        while families := _best(maker, left, targets):
            for family in map(names.named, families):
                chosen.append(family)
                _make(maker, family, targets)
            used = {member for family in families for member in family.members}
            left = [member for member in left if member not in used]
    return _targets_first({family: family.members for family in chosen})


def link(maker: LoopMaker, families: Sequence[Family]) -> list[Loop]:
    """The loops, each written with those before it in mind. One that was worth a loop only beside another may go."""
    targets = Targets(maker.taken | {family.name for family in families})
    made = [_make(maker, family, targets) for family in families]
    loops = [loop for loop in made if loop]
    shared = shared_tables(loops)
    if maker.can_share:
        move_to_loops(shared, targets.taken)
    linked = []
    for loop in loops:
        if loop.family and not shared.keys().isdisjoint(loop.tables):
            # Later loops may have added fields to its items, or named its variable.
            linked.append(loop_over(maker, loop.family, loop.tables, targets))
        else:
            linked.append(loop)
    return [loop for loop in linked if loop]


def _make(maker: LoopMaker, family: Family, targets: Targets) -> Loop | None:
    loop = named_loop(maker, family, targets)
    if loop and loop.family:
        for table, level in zip(loop.tables, loop.levels, strict=True):
            table.level = level
        targets.add(loop.family, loop.tables)
    return loop


def _best(maker: LoopMaker, members: list[Member], targets: Targets) -> list[Family]:
    """The families whose loops are worth most and share no entry, in the file's order."""
    loops = [named_loop(maker, family, targets) for family in find_families(members)]
    used: set[Member] = set()
    best = []
    for loop in sorted(filter(None, loops), key=lambda loop: -loop.worth):
        if loop.family and used.isdisjoint(loop.members):
            used.update(loop.members)
            best.append(loop.family)
    return sorted(best, key=lambda family: family.members[0].span.start)


def _targets_first(groups: dict[K, list[Member]]) -> list[K]:
    """The groups in their order, but each after those that it refers to. Unlike `graphlib`, this lets a circle pass."""
    owners = {member.name: key for key, group in groups.items() for member in group if member.section == "Resources"}
    seen: set[K] = set()
    ordered: list[K] = []

    def visit(keys: Iterable[K]) -> None:
        for key in keys:
            if key not in seen:
                seen.add(key)
                visit(owners[name] for member in groups[key] for name in member.references if name in owners)
                ordered.append(key)

    visit(groups)
    return ordered
