"""A plan as data for machines, and that same data as text for people."""

import json
from collections import Counter
from collections.abc import Callable, Iterator

from ..engine.diagnostics import shorten
from ..engine.values import Json
from .comparison import Action, Change, Edit, Plan
from .preview import Hint

_MARKS = dict(zip(Action, ("+", "~", "?", "!", "?", "-"), strict=True))
_LONGEST_VALUE, _MOST_PROPERTIES = 60, 12
_FATES = {
    "retained": "retained by its {policy}: it leaves the stack and is not deleted",
    "snapshot": "deleted after a snapshot, by its {policy}",
    "unknown": "its {policy} is not known",
}


def as_data(plan: Plan, hints: list[Hint], spell: Callable[[Json], str]) -> dict[str, Json]:
    """`spell` writes a mapping's entries as they would stand in the user's template."""
    counts = Counter(change.action for change in plan.changes)
    return {
        "destructive": plan.destructive,
        "total": {action.value: counts[action] for action in Action} | {"unchanged": plan.unchanged},
        "resources": [_change(change) for change in plan.changes],
        "outputs": [{"name": name, "action": action.value} for name, action in plan.outputs.items()],
        "hints": [_hint(hint, spell) for hint in hints],
    }


def _change(change: Change) -> dict[str, Json]:
    origin = change.entry.origin
    return {
        "name": change.name,
        "type": change.entry.type,
        "action": change.action.value,
        "loop": origin.loop if origin else None,
        "keys": list(origin.keys) if origin else [],
        "holds_data": change.holds_data,
        "reason": change.reason or None,
        "fate": change.fate._asdict() if change.fate else None,
        "properties": [_edit(edit, change.secret) for edit in change.edits],
    }


def _edit(edit: Edit, secret: bool) -> dict[str, Json]:
    found = edit.difference
    values = (found.old, found.new)
    short = all(value is None or (isinstance(value, str) and len(value) <= _LONGEST_VALUE) for value in values)
    shown = short and not secret and found.old != found.new
    return {
        "path": ".".join(str(step) for step in found.path if step != "Fn::Base64") or "Properties",
        "action": edit.action.value,
        "sure": found.sure,
        "values": list(values) if shown else None,
        "through": list(found.through),
        "doubt": edit.doubt or None,
    }


def _hint(hint: Hint, spell: Callable[[Json], str]) -> dict[str, Json]:
    keep = hint.keep
    numbers = "Also write ${Each} for each %d." if keep and keep.numbers else ""
    return {
        "renames": [
            {"old": old, "new": new, "outcome": (outcome.value if outcome else "unchanged") if hint.tried else None}
            for old, new, outcome in hint.renames
        ],
        "loop": keep.loop if keep else None,
        "replaces": keep.replaces if keep else None,
        "keep": keep.for_each["Keep"] if keep else None,
        "text": spell({"ForEach": keep.for_each}) if keep else None,
        "advice": f"{numbers} {hint.advice}".strip() or None,
    }


def as_lines(data: dict[str, Json]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it tells of something destructive."""
    groups: dict[str, list[Json]] = {}
    for resource in data["resources"]:
        groups.setdefault(f"Loop {resource['loop']}" if resource["loop"] else "Outside loops", []).append(resource)
    for title, resources in groups.items():
        yield f"{title}:", False
        for resource in resources:
            action = Action(resource["action"])
            label = f"{resource['type']}, holds data" if resource["holds_data"] else resource["type"]
            yield f"  {_MARKS[action]} {shorten(resource['name'], 255)} ({label}): {action}", action.destructive
            yield from ((f"      {shorten(line, 400)}", False) for line in _details(resource))
        yield "", False
    if data["outputs"]:
        yield f"Outputs: {', '.join('{name} {action}'.format_map(output) for output in data['outputs'])}.\n", False
    for hint in data["hints"]:
        yield from ((line, False) for line in [*_hint_lines(hint), ""])
    counts = [f"{count} {word}" for word, count in data["total"].items() if count or not word.startswith("may")]
    yield f"Plan: {', '.join(counts)}.", data["destructive"]


def _details(resource: Json) -> Iterator[str]:
    if resource["reason"]:
        yield resource["reason"]
    edits = sorted(resource["properties"], key=lambda edit: list(Action).index(edit["action"]), reverse=True)
    yield from map(_edit_line, edits[:_MOST_PROPERTIES])
    if len(edits) > _MOST_PROPERTIES:
        yield f"and {len(edits) - _MOST_PROPERTIES} more, which --format json lists"
    if fate := resource["fate"]:
        if fate["outcome"] in _FATES:
            yield _FATES[fate["outcome"]].format_map(fate)
        elif resource["holds_data"]:
            yield f"its data {'would be' if resource['action'].startswith('may') else 'is'} deleted"
        if fate["too_late"]:
            yield f"deploy the new {fate['policy']} on its own first"


def _edit_line(edit: Json) -> str:
    line = str(edit["path"])
    if edit["values"]:
        shown = ("(not set)" if value is None else json.dumps(value, ensure_ascii=False) for value in edit["values"])
        line += f": {' -> '.join(shown)}"
    elif edit["through"]:
        line += f": {'changes' if edit['sure'] else 'may change'} with {', '.join(edit['through'])}"
    elif not edit["sure"]:
        line += ": may change"
    note = "forces replacement" if edit["action"] == Action.REPLACE else edit["doubt"]
    return f"{line} ({note})" if note else line


def _hint_lines(hint: Json) -> Iterator[str]:
    renames = hint["renames"]
    yield f"{'; '.join('{old} looks like {new}'.format_map(rename) for rename in renames)}."
    if hint["text"]:
        yield f"To keep {'it' if len(renames) == 1 else 'them'}, replace {hint['replaces']} in {hint['loop']} with:"
        yield from (f"    {line}" for line in hint["text"].splitlines())
    if hint["advice"]:
        yield hint["advice"]
    if renames[0]["outcome"]:
        yield f"With that: {'; '.join('{old} {outcome}'.format_map(rename) for rename in renames)}."
