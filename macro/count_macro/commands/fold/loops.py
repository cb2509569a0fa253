"""Makes a loop of some members: its options, its body, and the edits that put it in their place."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from ...core.diagnostics import Path
from ...core.parameters import PSEUDO
from ...core.templates import rewrite, walk
from ...core.values import Json, is_record, no_value
from ...documents.local_paths import local_paths
from ...engine.logical_ids import copy_name, pascal
from ...engine.syntax.loops import DEFAULT_VARIABLE
from .bodies import Body, Setting, escaped, write_body
from .editing.editor import Edit, Editor
from .families import Family, Member, Row, words_of
from .formulas import SPELLINGS, Formulas, Level
from .naming import key_field, variable_names
from .outline import Outline, Unexplained, outline
from .readability import Taste, are_kin
from .references import Target, Targets

_IN_BRACES = re.compile(r"\$\{!?\s*(\w+)")
_LONGEST_NEW_LINE = 200


@dataclass(frozen=True, eq=False)
class Loop:
    """`path` leads to the entry or list that holds it. `family` is None for a loop of list items."""

    name: str
    path: Path
    members: list[Member]
    body: Body
    family: Family | None = None
    leader: Target | None = None
    edits: list[Edit] = field(default_factory=list)
    saved: int = 0


class LoopMaker:
    """Holds what all the loops of one file share."""

    def __init__(self, editor: Editor, taste: Taste) -> None:
        self.editor, self.taste = editor, taste
        self.parameters = frozenset((*editor.document.section("Parameters"), *PSEUDO))
        self.escaped = cache(lambda member: escaped(member.value))

    @cached_property
    def taken(self) -> frozenset[str]:
        """The names that a variable may not have: those declared, and those that a `${...}` already means."""
        document = self.editor.document
        variables = [node for path, node in walk(document.tree) if path[-1:] == ("As",) and isinstance(node, str)]
        names = {*_IN_BRACES.findall(self.editor.text), *variables} - {DEFAULT_VARIABLE}
        return frozenset((*names, *self.parameters, *document.section("Resources"), *document.section("Conditions")))

    def named_loop(self, family: Family, name: str, targets: Targets) -> Loop | None:
        """None if the family makes no loop that is fit to read. Following an earlier loop is tried first."""
        if not are_kin(family):
            return None
        leader = targets.leader_for(family) if family.section != "Conditions" else None
        return (leader and self._named_loop(family, name, targets, leader)) or self._named_loop(family, name, targets)

    def finished(self, draft: Loop, model: Member, options: Json) -> Loop | None:
        """Adds the edits: the model's text, made into the loop, takes the place of the first member."""
        editor, span, tree = self.editor, model.span, draft.body.tree
        edits = list(editor.rewrite(span, tree))
        moved, unlike = _moved_comments(draft, model)
        flattens = any(len(edit.text) > _LONGEST_NEW_LINE and editor.lines_saved([edit]) > 0 for edit in edits)
        if flattens or (moved and span.in_flow) or _respells_scalar(draft, model):
            return None
        if is_record(span.value) and is_record(tree) and draft.path[0] != "Conditions":
            edits.append(editor.add_entry(span, "ForEach", options, after="Type" if draft.family else None))
        else:
            edits = [editor.nest(span, edits, ("ForEach", options), "Yield")]
        edits = [*(editor.add_comment(span, comment) for comment in moved), *edits]
        edits += [editor.rename(span, draft.name)] if draft.family else []
        first, *others = (member.span for member in draft.members)
        text = editor.excerpt(span.top, span.bottom, edits)
        edits = [Edit(first.top, first.bottom, text), *map(editor.remove, others)]
        saved = editor.lines_saved(edits)
        is_fit = self.taste.accepts(draft.members, draft.body, saved, unlike)
        return replace(draft, edits=edits, saved=saved) if is_fit else None

    def _named_loop(self, family: Family, name: str, targets: Targets, leader: Target | None = None) -> Loop | None:
        family, path = family.arranged(leader.family.keys) if leader else family, (family.section, name)
        names = tuple(member.name for _, member in family.rows) if family.kept and len(family.keys) == 1 else ()
        setting = Setting(targets, self.parameters, self.taste.most_fields(len(family.rows)), leader, names)
        rows = sorted(family.rows, key=lambda pair: pair[1].span.start)  # The file's first has the family's comments.
        try:
            copies = outline({row: self.escaped(member) for row, member in rows}, path)
            body = write_body(copies, leader.levels if leader else _levels(family, name, copies, setting), setting)
        except Unexplained:
            return None
        if _varies_local_path(family, body) or any(level.fields and not level.key_field for level in body.levels):
            return None
        items = {"Like": leader.name} if leader else item_options(body.levels)
        options = shortest(items | name_options(family, name, body.levels))
        draft = Loop(name, path, family.members, body, family, leader)
        return self.finished(draft, dict(family.rows)[body.model], options)


def item_options(levels: tuple[Level, ...]) -> dict[str, Json]:
    """The options that give each level its items and its variable."""
    level, options = levels[0], dict[str, Json]()
    if level.key_field:
        columns = ({level.key_field: level.keys} if level.has_keys else {}) | level.fields
        records = (zip(columns, values, strict=True) for values in zip(*columns.values(), strict=True))
        options["In"] = [{name: value for name, value in record if value != no_value()} for record in records]
        options |= {"Key": {"Ref": level.key}} if level.has_keys else {}
        if optional := {name: no_value() for name, values in level.fields.items() if no_value() in values}:
            options["Defaults"] = optional
    elif level.is_count:
        options |= {"Count": len(level.keys)} | ({"Start": level.keys[0]} if level.keys[0] != 1 else {})
    else:
        options["In"] = list(next(iter(level.fields.values()), level.keys))
    options |= {"As": level.variable} if level.variable != DEFAULT_VARIABLE else {}
    return options | ({"ForEach": shortest(item_options(levels[1:]))} if levels[1:] else {})


def name_options(family: Family, name: str, levels: tuple[Level, ...]) -> dict[str, Json]:
    """The options that give each copy the logical ID that it has."""
    options: dict[str, Json] = {}

    def keys_at(row: Row) -> tuple[str, ...]:
        return tuple(str(level.keys[place]) for level, place in zip(levels, row, strict=True))

    def placeholder(index: int) -> str:
        return Formulas(levels).text({row: family.keys[index][row[index]] for row, _ in family.rows}) or ""

    if any(copy_name(name, keys_at(row)) != member.name for row, member in family.rows if row not in family.kept):
        options["LogicalId"] = "".join(part if isinstance(part, str) else placeholder(part) for part in family.pattern)
    for row, kept in family.kept.items():
        *outer, last = keys_at(row)
        under = options.setdefault("Keep", {})
        (under.setdefault(outer[0], {}) if outer else under)[last] = kept
    if family.kept and len(levels) == 1 and levels[0].is_count:
        (options["Keep"],) = family.kept.values()
    return options


def shortest(options: dict[str, Json]) -> Json:
    """Without options, a list of records below an entry could pass for data, so it keeps its `In`."""
    return options["In"] if options.keys() == {"In"} and not any(map(is_record, options["In"])) else options


def _levels(family: Family, name: str, copies: Outline, setting: Setting) -> tuple[Level, ...]:
    """A first body shows which levels need fields, how their keys are spelled, and what their variables fill."""
    trial = write_body(copies, tuple(Level.of(keys, f"Level{n}") for n, keys in enumerate(family.keys)), setting)
    variables = variable_names(family, name, trial, setting.targets)
    return tuple(
        Level(_spelled(level, index, trial.filters), variables[index], key_field(level))
        for index, level in enumerate(trial.levels)
    )


def _spelled(level: Level, index: int, filters: Counter[tuple[int, str]]) -> tuple[str | int, ...]:
    """The keys as the body mostly spells them, so that it needs the fewest filters."""
    best = max(("", *SPELLINGS), key=lambda name: filters[index, name])
    keys = tuple(SPELLINGS[best](str(key)) for key in level.keys) if best and not level.is_numbered else ()
    return keys if tuple(map(pascal, keys)) == level.keys else level.keys


def _varies_local_path(family: Family, body: Body) -> bool:
    """Packaging reads a path before the macro has run, so no proof would notice a placeholder in it."""
    paths = {path for member in family.members for path in member.local_paths}
    # To packaging, plain text that has a placeholder where its `https://` stood is a path too.
    plain = rewrite(body.tree, lambda _, node: node.replace("${", "") if isinstance(node, str) else node)
    paths |= {path for path, _ in local_paths(plain) if "Fn::Sub" not in path}
    return any(path[: len(hole.path) - 2] == hole.path[2 : len(path) + 2] for path in paths for hole in body.holes)


def _respells_scalar(draft: Loop, model: Member) -> bool:
    """The proof reads `13.10` as 13.1, so such a scalar must be in every copy, and stay in the body as it is."""
    holes = {hole.path[len(draft.path) + (draft.family is None) :] for hole in draft.body.holes}
    is_in_hole = any(path[: len(hole)] == hole for path, _ in model.odd_scalars for hole in holes)
    return is_in_hole or any(member.odd_scalars != model.odd_scalars for member in draft.members)


def _moved_comments(draft: Loop, model: Member) -> tuple[list[str], int]:
    """The comments that the model lacks, each with its entry's name, and how many differ in more than a key."""
    levels = draft.family.keys if draft.family else ()
    keys = {word.lower() for level in levels for key in level for word in words_of(key)}

    def gist(comment: str) -> tuple[str, ...]:
        return tuple(word for word in map(str.lower, words_of(comment)) if word not in keys and not word.isdigit())

    seen, gists, moved, unlike = set(model.span.comments), set(map(gist, model.span.comments)), [], 0
    for member in draft.members:
        for comment in member.span.comments:
            if comment not in seen:
                seen.add(comment)
                moved.append(f"# {member.name}: {comment.removeprefix('#').strip()}")
                unlike += gist(comment) not in gists
    return moved, unlike
