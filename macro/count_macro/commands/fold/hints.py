"""Recognises what a loop sized by a parameter could replace. That equals the original for some values only."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ...core.diagnostics import Fault, Path, Unknown
from ...core.evaluator import Evaluator
from ...core.parameters import Parameters
from ...core.templates import descend, names_used, rewrite, section, walk
from ...core.values import Json, function_name, is_record, no_value
from ...documents.document import Document
from .editing.editor import Editor
from .families import Family, find_families
from .formulas import DraftLevel
from .loops import Loop
from .members import Member, by_kind, entries
from .options import item_options, name_options


class Hint(NamedTuple):
    """A loop that the user may write. `loop` is text to paste, and `value` a value of the parameter to try it with."""

    path: Path
    finding: str
    loop: str
    caveat: str
    parameter: str
    value: str


class _Pick(NamedTuple):
    """A list item with a variable in place of its `Fn::Select`, and the text that this selects from."""

    body: Json
    parameter: str
    separator: str


def find_hints(editor: Editor, loops: list[Loop]) -> list[Hint]:
    """`editor` has the original. The hints fit the text in which `loops` have been written."""
    resources = [entry for entry in entries(editor.root) if entry.section == "Resources" and not entry.obstacle]
    named = [loop for loop in loops if loop.family and loop.path[0] == "Resources"]
    folded = {member.name: loop for loop in named for member in loop.members}
    hints = [_count_hint(editor, *group, folded) for group in _behind_numbered_conditions(resources).items()]
    for resource in resources:
        hints += _select_hints(editor, resource, "Picked" if resource.name in folded or resource.is_looped else "Each")
    return hints


def _behind_numbered_conditions(resources: list[Member]) -> dict[tuple[str | None, ...], list[Family]]:
    """Families such as `Instance1` to `Instance5` whose copies each have a condition of their own, by those."""
    by_conditions = defaultdict(list)
    used: set[Member] = set()
    for alike in by_kind(entry for entry in resources if not entry.is_looped).values():
        families = find_families(alike) if any("Condition" in member.value for member in alike) else []
        for family in sorted(families, key=lambda family: -len(family.rows)):
            level = DraftLevel.of(family.keys[0])
            is_count = len(family.keys) == 1 and len(level.keys) >= 3 and level.is_count and level.keys[0] in (0, 1)
            first, *others = (member.value.get("Condition") for member in family.rows.values())
            are_names = isinstance(first, str | None) and all(isinstance(name, str) for name in others)
            if is_count and are_names and len({first, *others}) == len(level.keys) and used.isdisjoint(family.members):
                used.update(family.members)
                by_conditions[first, *others].append(family)
    return by_conditions


def _count_hint(
    editor: Editor, conditions: tuple[str | None, ...], families: list[Family], folded: dict[str, Loop]
) -> Hint:
    family, *others = families
    names = [member.name for member in family.rows.values()]
    levels: tuple[DraftLevel, ...] = (DraftLevel.of(family.keys[0]),)
    loop = folded.get(names[0])
    if loop and {member.name for member in loop.members} == set(names) and not loop.like and loop.levels[0].is_count:
        family, levels = replace(family, loop_name=loop.name), loop.levels  # Only its `Count` has to change.
    parameter, counts = _sizing(editor.document, conditions)
    parameter = parameter or f"{family.stem}Count"
    options = item_options(levels[0]) | {"Count": {"Ref": parameter}} | name_options(family, levels)
    likewise = f" (and likewise {', '.join(other.stem for other in others)})" if others else ""
    if counts:
        caveat = f"It makes the same copies only where {parameter} is {', '.join(map(str, counts))}"
    else:
        caveat = f"{parameter} must then be a parameter that holds the number of copies"
    return Hint(
        ("Resources", names[0]),
        f"{names[0]} to {names[-1]}{likewise} stand behind numbered conditions. "
        f"As a loop named {family.name}, they need no Condition:",
        f"{editor.dialect.key('ForEach')} {editor.dialect.inline(options, in_flow=False)}",
        f"{caveat}, and a reference to a copy that it does not make is an error.",
        parameter,
        str(counts[-1] if counts else len(conditions)),
    )


def _sizing(document: Document, conditions: tuple[str | None, ...]) -> tuple[str | None, list[int]]:
    """The parameter whose value is the number of conditions that hold, and the values for which that is so."""
    declared = document.section("Parameters")
    for name in declared:
        counts = [n for n in range(len(conditions) + 1) if _switches_on(document, name, n, conditions)]
        if len(counts) > 1:
            allowed = declared[name].get("AllowedValues") if isinstance(declared[name], dict) else None
            return name, [n for n in counts if not isinstance(allowed, list) or str(n) in map(str, allowed)]
    return None, []


def _switches_on(document: Document, name: str, count: int, conditions: tuple[str | None, ...]) -> bool:
    evaluator = _evaluator(document, name, str(count))
    try:
        return all((each is None or evaluator.holds(each)) == (place < count) for place, each in enumerate(conditions))
    except (Fault, RecursionError):
        return False


def _evaluator(document: Document, name: str, value: str) -> Evaluator:
    """It knows this one parameter."""
    parameters = Parameters({name: document.tree["Parameters"][name]}, {name: value})
    return Evaluator(parameters, document.section("Mappings"), _Conditions(document))


class _Conditions:
    """The conditions as written, for the evaluator."""

    def __init__(self, document: Document) -> None:
        self._bodies = document.section("Conditions")

    def is_resource(self, name: str) -> bool:
        return False

    def condition(self, name: str) -> Json:
        if name not in self._bodies:
            raise Unknown("There is no such condition.", "")
        return self._bodies[name]


def _select_hints(editor: Editor, resource: Member, variable: str) -> Iterator[Hint]:
    """Items of a list that differ only in an `Fn::Select` of 0 to n from one parameter."""
    for path, items in walk(resource.value, ("Resources", resource.name)):
        if not isinstance(items, list) or str(path[-1]).startswith("Fn::"):
            continue
        for start, item in enumerate(items):
            pick = _pick(editor.document, item, 0, variable)
            if not pick:
                continue
            size = 1
            while start + size < len(items) and _pick(editor.document, items[start + size], size, variable) == pick:
                size += 1
            if size > 1:
                yield _select_hint(editor, path, pick, size, variable)


def _select_hint(editor: Editor, path: Path, pick: _Pick, size: int, variable: str) -> Hint:
    name = pick.parameter
    source: Json = {"Ref": name} if pick.separator == "," else {"Fn::Split": [pick.separator, {"Ref": name}]}
    options = source if variable == "Each" else {"In": source, "As": variable}
    loop = editor.dialect.inline({"ForEach": options} | pick.body, in_flow=False)
    return Hint(
        path,
        f"{path[1]}'s {path[-1]} picks items 0 to {size - 1} of {name}. A looped item takes any number:",
        loop if editor.dialect.is_json else f"- {loop}",
        f"That can differ where {name} has spaces, is empty, or has more or fewer than {size} items.",
        name,
        _trial_value(section(editor.document.section("Parameters"), name), _sample(size, pick.separator)),
    )


def _pick(document: Document, item: Json, index: int, variable: str) -> _Pick | None:
    """The item, out of its `Fn::If`, if it selects this index from one parameter."""
    if function_name(item) == "Fn::If" and isinstance(item["Fn::If"], list) and no_value() in item["Fn::If"][1:]:
        item = next((branch for branch in item["Fn::If"][1:] if branch != no_value()), None)
    sources: set[tuple[str, str]] = set()

    def with_variable(_: Path, node: Json) -> Json:
        match node:
            case {"Fn::Select": [position, items]} if str(position) == str(index):
                if source := _source(document, items, index):
                    sources.add(source)
                    return {"Ref": variable}
        return node

    body = rewrite(item, with_variable)
    return _Pick(body, *sources.pop()) if len(sources) == 1 and is_record(body) else None


def _source(document: Document, items: Json, index: int) -> tuple[str, str] | None:
    """The parameter and separator, if a trial gives that item. The list may be padded, joined and split again."""
    first_argument, _ = descend(items, ("Fn::Split", 0))
    separator = first_argument if isinstance(first_argument, str) else ","
    names = [name for _, node in walk(items) for name in names_used(node)]
    for name in names:
        if name in document.section("Parameters"):
            with suppress(Fault, RecursionError):
                evaluator = _evaluator(document, name, _sample(index + 1, separator))
                if evaluator.value({"Fn::Select": [index, items]}) == f"item{index}":
                    return name, separator
    return None


def _trial_value(declaration: dict[str, Json], sample: str) -> str:
    """An empty `Default` shows little, but the sample would hardly meet the parameter's constraints."""
    default = declaration.get("Default")
    is_constrained = declaration.keys() & {"AllowedPattern", "AllowedValues"}
    return default if isinstance(default, str) and (default or is_constrained) else sample


def _sample(size: int, separator: str) -> str:
    return separator.join(f"item{index}" for index in range(size))
