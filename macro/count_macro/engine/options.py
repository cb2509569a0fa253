"""Reads a loop's options as they are written, and refuses those that do not go together."""

from typing import NamedTuple

from .diagnostics import Fault, Path, Reported, shorten
from .site import Site
from .values import Json, is_record

KINDS = ("In", "Count", "Like")
_OUTERMOST = ("LogicalId", "Keep", "BatchSize")
_OPTIONS = (*KINDS, "As", "Start", "Key", "Defaults", "Let", "Where", "ForEach", *_OUTERMOST)


class LevelOptions(NamedTuple):
    """One level in the long form. A short form has no keys of its own to point at."""

    path: Path
    kind: str
    written: dict[str, Json]
    is_short: bool

    def site(self, option: str, site: Site) -> Site:
        return site.moved(self.path if self.is_short else (*self.path, option))


def read_levels(keyword: str, node: Json, site: Site, section: str | None) -> list[LevelOptions]:
    """`node` is the value of `Count` or `ForEach`, and `site` its place. `section` is None for a deeper loop."""
    if keyword == "Count":
        return [LevelOptions(site.path, "Count", {"Count": node}, True)]
    levels: list[LevelOptions] = []
    while is_long_form(node):
        faults = _faults(node, section, outermost=not levels)
        for option, fault in faults:
            site.at(*option).report(fault)
        if faults:
            raise Reported
        levels.append(LevelOptions(site.path, next(kind for kind in KINDS if kind in node), node, False))
        if "ForEach" not in node:
            return levels
        node, site = node["ForEach"], site.at("ForEach")
    return [*levels, LevelOptions(site.path, "In", {"In": node}, True)]


def split_body(node: dict[str, Json], keyword: str) -> tuple[Json, tuple[str, ...]]:
    """A loop's body, and the steps from the loop to it."""
    body = {key: value for key, value in node.items() if key != keyword}
    if "Yield" not in body:
        return body, ()
    if len(body) > 1:
        other = next(key for key in body if key != "Yield")
        raise Fault(f"Yield is the whole body, but {shorten(str(other))} stands beside it.", "Move it under Yield.")
    return body["Yield"], ("Yield",)


def refuse_stray_options(body: dict[str, Json], site: Site, *, is_entry: bool) -> None:
    """Beside the loop, an option would be copied into the result and do nothing. Items may have a real `Key`."""
    for option in _OPTIONS if is_entry else ("Where", "Let", "As"):
        if option in body and option not in ("Count", "ForEach"):
            cause = f"{option} stands beside the loop, where it has no effect."
            fix = f"Use the long form: ForEach: {{{'Count' if 'Count' in body else 'In'}: ..., {option}: ...}}."
            fix += "" if is_entry else " If it is a property, put the body under Yield."
            raise site.at(option).report(Fault(cause, fix))


def is_long_form(node: Json) -> bool:
    return is_record(node) and not (len(node) == 1 and str(next(iter(node))).endswith("::Cycle"))


def _faults(node: dict[str, Json], section: str | None, *, outermost: bool) -> list[tuple[Path, Fault]]:
    kinds = [kind for kind in KINDS if kind in node]
    unknown = [option for option in node if option not in _OPTIONS]
    if unknown:
        fix = "Remove it." if kinds else "To loop over a mapping, put it under In."
        return [
            ((option,), Fault(f"ForEach has no option {shorten(str(option))}.", fix, (str(option), _OPTIONS)))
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
    if option in ("Key", "Defaults") and kind == "Like":
        return Fault(f"{option} does not go with Like.", "Put it on the loop that Like names.")
    if option == "BatchSize" and section != "Resources":
        return Fault("BatchSize is only for looped resources.", "Remove it.")
    if option in _OUTERMOST and section is None:
        return Fault(f"{option} is only for looped resources, outputs and conditions.", "Remove it.")
    if option in _OUTERMOST and not outermost:
        return Fault(f"{option} is on an inner level.", "Move it to the outermost ForEach.")
    if option in ("Let", "Defaults") and not is_record(value):
        return Fault(f"{option} must be a mapping that is written out.", f"Write {option}: {{Name: value}}.")
    if option in ("As", "Like") and not isinstance(value, str):
        return Fault(f"{option} takes a name.", f"Write {option}: Name, without !Ref.")
    return None
