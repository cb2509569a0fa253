"""Writes the `Keep` options that give added copies the names of removed resources."""

from typing import NamedTuple

from ..engine.transforms import Origin
from ..engine.values import Json, is_record, scalar_text, with_text_keys
from ..resolution.trees import section
from .versions import Origins

_LOOP_KEYS = ("Count", "ForEach")


class Keep(NamedTuple):
    """`for_each` takes the place of the loop's key `replaces`. `numbers` says that its `%d` must become `${Each}`."""

    loop: str
    replaces: str
    for_each: dict[str, Json]
    numbers: bool


def keeps(source: Json, origins: Origins, names: dict[str, str]) -> tuple[list[Keep], Json]:
    """The options that rename copies as `names` says, and the source with them written in."""
    resources = section(source, "Resources")
    by_loop: dict[str, dict[Origin, str]] = {}
    for name, wanted in names.items():
        if origin := origins.get(("Resources", name)):
            by_loop.setdefault(origin.loop, {})[origin] = wanted
    found = []
    for loop, copies in by_loop.items():
        body = resources.get(loop, {})
        in_properties = not any(key in body for key in _LOOP_KEYS) and is_record(body.get("Properties"))
        holder = body["Properties"] if in_properties else body
        if key := next((key for key in _LOOP_KEYS if key in holder), None):
            options = _long_form(key, holder[key])
            options["Keep"] = _keep(options, copies, origins)
            rest = {name: value for name, value in holder.items() if name != key}
            body = {**body, "Properties": rest} if in_properties else rest
            numbered = _numbered(body) if key == "Count" else body
            found.append(Keep(loop, key, options, numbered != body))
            resources[loop] = {**numbered, "ForEach": options}
    return found, {**source, "Resources": resources}


def _long_form(key: str, value: Json) -> dict[str, Json]:
    if key == "Count":
        return {"Count": value}
    return dict(value) if is_record(value) else {"In": value}


def _keep(options: dict[str, Json], copies: dict[Origin, str], origins: Origins) -> Json:
    """Holds what `Keep` has already, too."""
    first, kept = (scalar_text(options["Start"]) if isinstance(options.get("Start"), str | int) else None), {}
    if "Start" not in options:
        first = "1"
    if isinstance(present := options.get("Keep"), str):
        origin = origins.get(("Resources", present))
        kept = {origin.keys[0] if origin else first or "1": present}
    elif isinstance(present, dict):
        kept = with_text_keys(present)
    for origin, name in copies.items():
        kept = _with_name(kept, origin.keys, name)
    is_short = "Count" in options and "ForEach" not in options and list(kept) == [first]
    return kept[first or ""] if is_short else kept


def _with_name(kept: Json, keys: tuple[str, ...], name: str) -> Json:
    if not keys:
        return name
    level = with_text_keys(kept) if isinstance(kept, dict) else {}
    return {**level, keys[0]: _with_name(level.get(keys[0]), keys[1:], name)}


def _numbered(node: Json) -> Json:
    if isinstance(node, dict):
        return {_numbered(key): _numbered(value) for key, value in node.items()}
    if isinstance(node, list):
        return [_numbered(item) for item in node]
    return node.replace("%d", "${Each}") if isinstance(node, str) else node
