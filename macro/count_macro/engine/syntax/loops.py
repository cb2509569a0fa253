"""Decides what is a loop, and reads its options as they are written."""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from ...core.diagnostics import Fault, Path, Report, Reported, shorten
from ...core.placeholders import placeholders, tokenize
from ...core.templates import children_of, section, walk
from ...core.values import Json, is_record
from ...version import VERSION
from .expressions import heads

MACRO_NAME, COUNT, EXPLODE = "CountMacro", "Count", "Explode"  # The last two are AWS's sample macros.
DEFAULT_VARIABLE = "Each"
CYCLE = "::Cycle"
LOOPED_SECTIONS = ("Conditions", "Resources", "Outputs")
EXPANDED_SECTIONS = (*LOOPED_SECTIONS, "Globals")
SHARED = ("Metadata", MACRO_NAME)  # Where the template's own values and loops stand, under any name of the macro.
SHARED_PARTS = ("Let", "Loops")
LETS, LOOPS = (*SHARED, "Let"), (*SHARED, "Loops")
KEYWORDS = ("Count", "ForEach")
KINDS = ("In", "Count", "Like")
# Of all `AWS::` types, only these can have a property named Count or ForEach.
TAKE_ANY_PROPERTY = frozenset(("AWS::CloudFormation::WaitCondition", "AWS::CloudFormation::CustomResource"))

_OUTERMOST = ("LogicalId", "Keep", "BatchSize")
_INHERITED = ("Key", "Defaults", "Fields", "OrderBy", "Distinct", "Chunk")  # `Like` takes over their effect.
_OPTIONS = (*KINDS, "As", "Start", *_INHERITED, "Let", "Where", "ForEach", *_OUTERMOST)
_SCRIPT_KEYS = frozenset(("Fn::Base64", "UserData", "AWS::CloudFormation::Init"))
_NO_FORMAT = re.compile(r"(?:%d(?![a-z{])|[\w .:/${}-])*+")


class LevelOptions(NamedTuple):
    """One level in the long form. A short form has no keys of its own to point at."""

    path: Path
    kind: str
    written: dict[str, Json]
    is_short: bool

    def path_of(self, option: str) -> Path:
        return self.path if self.is_short else (*self.path, option)


def shared_block(template: Json) -> dict[str, Json]:
    """`Metadata.CountMacro`. It is empty if that has neither `Let` nor `Loops`, and so is somebody's data."""
    block = section(section(template, "Metadata"), MACRO_NAME)
    return block if any(part in block for part in SHARED_PARTS) else {}


def loop_keywords(section: str, entry: Json) -> list[tuple[str, ...]]:
    """The paths, within an entry, of the keys that make it a named loop."""
    if not isinstance(entry, dict):
        return []
    found: list[tuple[str, ...]] = [(keyword,) for keyword in KEYWORDS if keyword in entry]
    properties, kind = entry.get("Properties"), entry.get("Type")
    if section == "Resources" and isinstance(properties, dict) and ("Count" in properties or "ForEach" in properties):
        is_aws = isinstance(kind, str) and kind.startswith("AWS::") and kind not in TAKE_ANY_PROPERTY
        found += [("Properties", keyword) for keyword in KEYWORDS if is_aws and keyword in properties]
    return found


def sample_keyword(macro_name: str, section: str, entry: Json) -> str | None:
    """The key that makes this entry a loop of one of the samples."""
    keyword = "Count" if macro_name == COUNT else "ExplodeMap"
    is_expanded = isinstance(entry, dict) and keyword in entry and (macro_name != COUNT or section == "Resources")
    return keyword if is_expanded else None


def is_named_loop(section: str, entry: Json) -> bool:
    """Whether the macro copies this entry under its own name, which also takes Explode's keyword."""
    return bool(loop_keywords(section, entry) or sample_keyword(EXPLODE, section, entry))


def is_inner_loop(node: Json, key: object) -> bool:
    """Whether a node below an entry is a loop and not data, such as a state named ForEach. `key` is the node's."""
    if not (isinstance(node, dict) and "ForEach" in node):
        return False
    if "Yield" in node or (is_record(node["ForEach"]) and any(kind in node["ForEach"] for kind in KINDS)):
        return True
    body = {name: value for name, value in node.items() if name != "ForEach"}
    return uses_variable([key, body], {DEFAULT_VARIABLE})


def uses_variable(tree: Json, variables: Collection[str]) -> bool:
    return any(name in variables for text in expressions_in(tree) for name in heads(text))


def expressions_in(tree: Json) -> Iterator[str]:
    """The text of each place in a tree where an expression, a reference or a condition's name could stand."""
    for _, node in walk(tree):
        if isinstance(node, str):
            yield from (placeholder.text for placeholder in placeholders(tokenize(node)))
        for key, value in children_of(node):
            name = value[0] if isinstance(value, list) and value else value
            if key in ("Ref", "Fn::GetAtt", "Condition", "Fn::If") and isinstance(name, str):
                yield name
            if isinstance(key, str) and key.endswith(CYCLE):
                yield key
            elif isinstance(key, str):
                yield from expressions_in(key)


def written_loops(template: Json, macro_name: str) -> Iterator[tuple[Path, Json]]:
    """The path and value of each key that makes a loop in the sections that are expanded, nested levels apart."""
    for name in LOOPED_SECTIONS:
        for key, entry in section(template, name).items():
            if keyword := sample_keyword(macro_name, name, entry):
                yield (name, key, keyword), entry[keyword]
            if macro_name in (COUNT, EXPLODE):
                continue
            for steps in loop_keywords(name, entry):
                yield (name, key, *steps), loop_value(entry, steps)
            for path, node in inner_loops(entry, (name, key)):
                if len(path) > 3 and path[2:-1] != ("Properties",):
                    yield path, node
    if macro_name not in (COUNT, EXPLODE):
        yield from inner_loops(template.get("Globals"), ("Globals",))


def inner_loops(tree: Json, start: Path) -> Iterator[tuple[Path, Json]]:
    """The path and value of each `ForEach` in a tree that reads as a loop, nested levels apart."""
    for path, node in walk(tree, start):
        if path[-1:] != ("ForEach",) and is_inner_loop(node, path[-1] if path else None):
            yield (*path, "ForEach"), node["ForEach"]


def models(node: Json) -> Iterator[str]:
    """The loops that the levels of a `ForEach` with this value are `Like`."""
    levels = written_levels(long_form("ForEach", node))
    return (options["Like"] for options in levels if isinstance(options.get("Like"), str))


def written_levels(options: dict[str, Json]) -> Iterator[dict[str, Json]]:
    """These options and then those of each inner level, in the long form and unchecked."""
    yield options
    while "ForEach" in options:
        options = long_form("ForEach", options["ForEach"])
        yield options


def loop_value(entry: Json, keyword_path: tuple[str, ...]) -> Json:
    """`keyword_path` is one of `loop_keywords`."""
    return (entry["Properties"] if len(keyword_path) == 2 else entry)[keyword_path[-1]]


def without_loop(entry: dict[str, Json], keyword_path: tuple[str, ...]) -> dict[str, Json]:
    if len(keyword_path) == 2:
        return entry | {"Properties": without_loop(entry["Properties"], keyword_path[1:])}
    return {key: value for key, value in entry.items() if key != keyword_path[0]}


def is_long_form(node: Json) -> bool:
    return is_record(node) and not (len(node) == 1 and str(next(iter(node))).endswith(CYCLE))


def long_form(keyword: str, node: Json) -> dict[str, Json]:
    """A new mapping with the options that the value of `Count` or `ForEach` stands for."""
    if keyword == "Count":
        return {"Count": node}
    return dict(node) if is_long_form(node) else {"In": node}


def read_levels(path: Path, keyword: str, node: Json, section: str | None, report: Report) -> list[LevelOptions]:
    """`node` is the value of `Count` or `ForEach`, at `path`. `section` is None for a loop that names no entries."""
    if keyword == "Count":
        return [LevelOptions(path, "Count", {"Count": node}, True)]
    levels: list[LevelOptions] = []
    while is_long_form(node):
        faults = _faults(node, section, outermost=not levels)
        for steps, fault in faults:
            report.add(fault, path + steps)
        if faults:
            raise Reported
        levels.append(LevelOptions(path, next(kind for kind in KINDS if kind in node), node, False))
        if "ForEach" not in node:
            return levels
        node = node["ForEach"]
        path = (*path, "ForEach")
    return [*levels, LevelOptions(path, "In", {"In": node}, True)]


def split_body(node: dict[str, Json], keyword: str) -> tuple[Json, tuple[str, ...]]:
    """A loop's body, and the steps from the loop to it."""
    body = {key: value for key, value in node.items() if key != keyword}
    if "Yield" not in body:
        return body, ()
    if len(body) > 1:
        other = next(key for key in body if key != "Yield")
        raise Fault(f"Yield is the whole body, but {shorten(str(other))} stands beside it.", "Move it under Yield.")
    return body["Yield"], ("Yield",)


def refuse_stray_options(body: dict[str, Json], path: Path, report: Report, *, is_entry: bool) -> None:
    """Beside the loop, an option would be copied into the result and do nothing. Items may have a real `Key`."""
    suspects = _OPTIONS if is_entry else ("Where", "Let", "As")
    for option in suspects:
        if option in body and option not in KEYWORDS:
            cause = f"{option} stands beside the loop, where it has no effect."
            fix = f"Use the long form: ForEach: {{{'Count' if 'Count' in body else 'In'}: ..., {option}: ...}}."
            fix += "" if is_entry else " If it is a property, put the body under Yield."
            raise report.add(Fault(cause, fix), (*path, option))


def refuse_near_loop(node: dict[Any, Json], path: Path, report: Report) -> None:
    """For a mapping whose `ForEach` is data, but has the look of a loop's options."""
    if not is_record(node["ForEach"]):
        return
    for option in node["ForEach"]:
        if option == "As" or str(option).title() in KINDS:
            fix = "Add In, Count or Like." if option == "As" else f"Write {str(option).title()}."
            raise report.add(Fault(f"This ForEach has {shorten(option)}, but is no loop.", fix), (*path, "ForEach"))


def check_percent(text: str, path: Path) -> None:
    """Under CountMacro, `%d` is the copy's number only where it cannot be part of a format."""
    if not (_NO_FORMAT.fullmatch(text) and _SCRIPT_KEYS.isdisjoint(path[2:])):
        raise Fault(
            "This %d could be the copy's number or part of a format.",
            "Write ${Each} to replace it, or ForEach: {Count: ...} in place of Count to keep it.",
        )


def _faults(node: dict[str, Json], section: str | None, *, outermost: bool) -> list[tuple[Path, Fault]]:
    kinds = [kind for kind in KINDS if kind in node]
    unknown = [option for option in node if option not in _OPTIONS]
    if unknown:
        fix = "Remove it, or use a newer version." if kinds else "To loop over a mapping, put it under In."
        cause = f"In CountMacro {VERSION}, ForEach has no option"
        return [
            ((option,), Fault(f"{cause} {shorten(str(option))}.", fix, (str(option), _OPTIONS)))
            for option in unknown[: 10 if kinds else 1]
        ]
    if len(kinds) != 1:
        found = " and ".join(kinds) or "none"
        return [((), Fault(f"The long form needs exactly one of In, Count and Like; it has {found}.", "Keep one."))]
    refusals = {option: _refusal(option, node[option], kinds[0], section, outermost) for option in node}
    return [((option,), fault) for option, fault in refusals.items() if fault]


def _refusal(option: str, value: Json, kind: str, section: str | None, outermost: bool) -> Fault | None:
    if option == "Start" and kind != "Count":
        return Fault("Start goes only with Count.", "Remove it, or add to Each::Index.")
    if option in _INHERITED and kind == "Like":
        return Fault(f"{option} does not go with Like.", "Put it on the loop that Like names.")
    if option == "Chunk" and kind != "In":
        return Fault(
            "Chunk goes only with In.", "Make the numbers a list: In: [{ForEach: {Count: 9}, Yield: !Ref Each}]."
        )
    if option == "BatchSize" and section != "Resources":
        return Fault("BatchSize is only for looped resources.", "Remove it.")
    if option in _OUTERMOST and section is None:
        return Fault(f"{option} is only for looped resources, outputs and conditions.", "Move it to one, or remove it.")
    if option in _OUTERMOST and not outermost:
        return Fault(f"{option} is on an inner level.", "Move it to the outermost ForEach.")
    if option == "Fields" and kind != "In":
        return Fault("Fields goes only with In.", "Remove it: a Count has no records.")
    if option == "Let" and not is_record(value):
        return Fault("Let must be a mapping that is written out.", "Write Let: {Name: value}.")
    if option in ("Defaults", "Fields") and not isinstance(value, dict):
        return Fault(f"{option} must be a mapping.", f"Write {option}: {{Name: ...}}, or !Ref and a mapping's name.")
    if option in ("As", "Like") and not isinstance(value, str):
        return Fault(f"{option} takes a name.", f"Write {option}: Name, without !Ref.")
    return None
