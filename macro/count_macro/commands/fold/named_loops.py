"""Makes a loop of a family of resources, outputs or conditions."""

from collections.abc import Sequence
from dataclasses import replace

from ...core.templates import overlap, rewrite
from ...documents.local_paths import local_paths
from ...engine.logical_ids import pascal
from ...engine.syntax.loops import DEFAULT_VARIABLE
from .bodies import Body, Setting
from .families import Family
from .formulas import SPELLINGS, DraftLevel
from .loops import Loop, LoopMaker
from .naming import key_field, variable_names
from .outline import Outline, Unexplained
from .readability import are_kin
from .references import Table, Targets


def named_loop(maker: LoopMaker, family: Family, targets: Targets) -> Loop | None:
    """None if the family makes no loop that is fit to read. Sharing an earlier loop's items is tried first."""
    if not are_kin(family):
        return None
    known = targets.tables_for(family)
    if not maker.can_share:
        known = [table if table and table.is_resource_loop else None for table in known]
    variables = [table.level.variable for table in known if table and table.level.variable != DEFAULT_VARIABLE]
    if any(known) and len(set(variables)) == len(variables):
        loop = loop_over(maker, family, known, targets)
        if loop:
            return loop
    return loop_over(maker, family, [None for _ in known], targets)


def loop_over(maker: LoopMaker, family: Family, known: Sequence[Table | None], targets: Targets) -> Loop | None:
    """A loop over the `known` tables. A level for which none is known gets a new one."""
    is_lone = len(family.keys) == 1
    tables = tuple(
        table or Table(keys, DraftLevel.of(keys, ""), family.path, is_lone and family.section == "Resources")
        for table, keys in zip(known, family.keys, strict=True)
    )
    family = family.arranged(tuple(table.keys for table in tables))
    names = tuple(member.name for member in family.rows.values()) if family.kept and is_lone else ()
    most_fields = maker.limits.most_fields(len(family.rows))
    setting = Setting(targets, maker.parameters, most_fields, tables, names, family.name)
    # In the file's order, since the first copy there has the comments that are about them all.
    rows = sorted(family.rows, key=lambda row: family.rows[row].span.start)
    try:
        outline = Outline({row: maker.escaped(family.rows[row]) for row in rows}, family.path)
        body = Body(outline, _levels(family, outline, setting), setting).written()
    except Unexplained:
        return None
    if _varies_local_path(family, body) or any(level.fields and not level.key_field for level in body.levels):
        return None
    like = tuple(str(table.home[-1]) for table in tables if table.home != family.path)
    return maker.finished(Loop(family.name, family.path, family.members, family, tables, like), body)


def _levels(family: Family, outline: Outline, setting: Setting) -> tuple[DraftLevel, ...]:
    """A trial body shows which levels need fields, how new keys are best spelled, and what their variables fill."""
    levels = [table.level for table in setting.tables]
    unnamed = tuple(replace(level, variable=f"Level{index}") for index, level in enumerate(levels))
    trial = Body(outline, unnamed, setting).written()
    variables = variable_names(family, trial, [level.variable for level in levels], setting.targets.taken)
    for index, level in enumerate(levels):
        is_new = not level.variable
        levels[index] = replace(
            level,
            keys=_spelled(trial, index) if is_new else level.keys,
            variable=variables[index],
            key_field=level.key_field or key_field(trial.levels[index]),
        )
    return tuple(levels)


def _spelled(body: Body, index: int) -> tuple[str | int, ...]:
    """A level's keys as the body mostly spells them, so that it needs the fewest filters."""
    level = body.levels[index]
    best = max(("", *SPELLINGS), key=lambda name: body.formulas.filters[index, name])
    if not best or level.is_numbered:
        return level.keys
    keys = tuple(SPELLINGS[best](str(key)) for key in level.keys)
    return keys if tuple(map(pascal, keys)) == level.keys else level.keys


def _varies_local_path(family: Family, body: Body) -> bool:
    """Packaging reads a path before the macro has run, so no proof would notice a placeholder in it."""
    paths = {path for member in family.members for path in member.local_paths}
    # To packaging, plain text that has a placeholder where its `https://` stood is a path too.
    plain = rewrite(body.tree, lambda _, node: node.replace("${", "") if isinstance(node, str) else node)
    paths |= {path for path, _ in local_paths(plain) if "Fn::Sub" not in path}
    return any(overlap(path, hole.path[2:]) for path in paths for hole in body.outline.holes)
