"""Recognises what a loop sized by a parameter could replace. That equals the original for some values only."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ...core.diagnostics import Fault, Path, Unknown
from ...core.evaluator import Evaluator
from ...core.parameters import Parameters
from ...core.templates import names_used, rewrite, section, walk
from ...core.values import Json, function_name, is_record, no_value
from ...documents.document import Document
from .editing.editor import Editor
from .families import Family, Member, by_kind, entries, find_families
from .formulas import Level
from .loops import Loop, item_options, name_options


class Hint(NamedTuple):
    """`loop` is text to paste. `value` is one of the parameter's values with which to try it."""

    path: Path
    finding: str
    loop: str
    caveat: str
    parameter: str
    value: str


def find_hints(editor: Editor, loops: list[Loop]) -> list[Hint]:
    """`editor` has the original. The hints fit the text in which `loops` have been written."""
    resources = [entry for entry in entries(editor.root) if entry.section == "Resources" and not entry.obstacle]
    named = (loop for loop in loops if loop.family and loop.path[0] == "Resources")
    folded = {member.name: loop for loop in named for member in loop.members}
    plain = [entry for entry in resources if not entry.is_looped]
    return [*_counted(editor, plain, folded), *(hint for each in resources for hint in _selected(editor, each, folded))]


def _counted(editor: Editor, resources: list[Member], folded: dict[str, Loop]) -> Iterator[Hint]:
    """`Instance1` to `Instance5` behind numbered conditions. Families behind the same conditions share a hint."""
    by_conditions = defaultdict(list)
    for alike in by_kind(resources).values():
        used: set[Member] = set()
        families = find_families(alike) if sum("Condition" in member.value for member in alike) > 1 else []
        for family in sorted(families, key=lambda family: -len(family.rows)):
            if (conditions := _numbered_conditions(family)) and used.isdisjoint(family.members):
                used.update(family.members)
                by_conditions[conditions].append(family)
    for conditions, families in by_conditions.items():
        first, others = families[0], [family.stem for family in families[1:]]
        loop = _counting_loop(first, folded)
        stem, level = (loop.name, loop.body.levels[0]) if loop else (first.stem, Level.of(first.keys[0], "Each"))
        parameter, counts = _sizing(editor.document, conditions)
        name = parameter or f"{first.stem}Count"
        options = item_options((level,)) | {"Count": {"Ref": name}} | name_options(first, stem, (level,))
        ranges = f"{first.rows[0][1].name} to {first.rows[-1][1].name}"
        ranges += f" (and likewise {', '.join(others)})" * bool(others)
        if counts:
            caveat = f"It makes the same copies only where {name} is {', '.join(map(str, counts))}"
        else:
            caveat = f"{name} must then be a parameter that holds the number of copies"
        yield Hint(
            ("Resources", first.rows[0][1].name),
            f"{ranges} stand behind numbered conditions. As a loop named {stem}, they need no Condition:",
            f"{editor.dialect.key('ForEach')} {editor.dialect.inline(options, in_flow=False)}",
            f"{caveat}, and a reference to a copy that it does not make is an error.",
            name,
            str(counts[-1] if counts else len(conditions)),
        )


def _counting_loop(family: Family, folded: dict[str, Loop]) -> Loop | None:
    """The loop that the family became, if that is a count of its own, so that only its `Count` has to change."""
    loop = folded.get(family.members[0].name)
    is_same = loop and [member.name for member in loop.members] == [member.name for member in family.members]
    return loop if loop and is_same and not loop.leader and loop.body.levels[0].is_count else None


def _numbered_conditions(family: Family) -> tuple[str | None, ...]:
    """Each copy's condition, if all but the first have one of their own, and their names differ only in a number."""
    level = Level.of(family.keys[0], "")
    if (
        len(family.keys) > 1
        or len(family.rows) < 3
        or not (level.is_numbered and level.is_series and level.keys[0] in (0, 1))
    ):
        return ()
    conditions = tuple(member.value.get("Condition") for _, member in family.rows)
    if not all(isinstance(name, str) for name in conditions[1:]) or not isinstance(conditions[0], str | None):
        return ()
    return conditions if len(set(conditions)) == len(conditions) else ()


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
    def __init__(self, document: Document) -> None:
        self._bodies = document.section("Conditions")

    def is_resource(self, name: str) -> bool:
        return False

    def condition(self, name: str) -> Json:
        if name not in self._bodies:
            raise Unknown("There is no such condition.", "")
        return self._bodies[name]


def _selected(editor: Editor, resource: Member, folded: dict[str, Loop]) -> Iterator[Hint]:
    """Items of a list that differ only in an `Fn::Select` of 0 to n from one parameter."""
    document, dialect, loop = editor.document, editor.dialect, folded.get(resource.name)
    variable = "Picked" if loop or resource.is_looped else "Each"
    for path, items in walk(resource.value, ("Resources", resource.name)):
        for start in range(len(items) - 1) if isinstance(items, list) and not str(path[-1]).startswith("Fn::") else ():
            size, first = 1, _pick(document, items[start], 0, variable)
            while first and start + size < len(items) and _pick(document, items[start + size], size, variable) == first:
                size += 1
            if not first or size < 2:
                continue
            body, name, separator = first
            source: Json = {"Ref": name} if separator == "," else {"Fn::Split": [separator, {"Ref": name}]}
            options = source if variable == "Each" else {"In": source, "As": variable}
            yield Hint(
                path,
                f"{path[1]}'s {path[-1]} picks items 0 to {size - 1} of {name}. A looped item takes any number:",
                "- " * (not dialect.is_json) + dialect.inline({"ForEach": options} | body, in_flow=False),
                f"That can differ where {name} has spaces, is empty, or has more or fewer than {size} items.",
                name,
                _trial_value(section(document.section("Parameters"), name), _sample(size, separator)),
            )


def _pick(document: Document, item: Json, index: int, variable: str) -> tuple[Json, str, str] | None:
    """The item, out of its `Fn::If`, with the variable for each pick of this index; the parameter; its separator."""
    if function_name(item) == "Fn::If" and isinstance(item["Fn::If"], list) and no_value() in item["Fn::If"][1:]:
        item = next((branch for branch in item["Fn::If"][1:] if branch != no_value()), None)
    sources: set[tuple[str, str]] = set()

    def replace(_: Path, node: Json) -> Json:
        argument = node["Fn::Select"] if function_name(node) == "Fn::Select" else None
        is_pick = isinstance(argument, list) and len(argument) == 2 and str(argument[0]) == str(index)
        if is_pick and (source := _source(document, node, index)):
            sources.add(source)
            return {"Ref": variable}
        return node

    body = rewrite(item, replace)
    return (body, *sources.pop()) if len(sources) == 1 and is_record(body) else None


def _source(document: Document, select: Json, index: int) -> tuple[str, str] | None:
    """The parameter and separator, if a trial gives that item. The list may be padded, joined and split again."""
    items = select["Fn::Select"][1]
    split = items["Fn::Split"] if function_name(items) == "Fn::Split" else None
    separator = split[0] if isinstance(split, list) and split and isinstance(split[0], str) else ","
    names = (name for _, node in walk(items) for name in names_used(node))
    for name in filter(document.section("Parameters").__contains__, names):
        with suppress(Fault, RecursionError):
            if _evaluator(document, name, _sample(index + 1, separator)).value(select) == f"item{index}":
                return name, separator
    return None


def _trial_value(declaration: dict[str, Json], sample: str) -> str:
    """An empty `Default` shows little, but the sample would hardly meet the parameter's constraints."""
    default, is_constrained = declaration.get("Default"), declaration.keys() & {"AllowedPattern", "AllowedValues"}
    return default if isinstance(default, str) and (default or is_constrained) else sample


def _sample(size: int, separator: str) -> str:
    return separator.join(f"item{index}" for index in range(size))
