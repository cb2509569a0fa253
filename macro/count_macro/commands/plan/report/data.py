"""A plan as `--format json` gives it. The other formats are made from this alone."""

from collections import Counter
from collections.abc import Callable

from ....core.values import Json
from ....reporting.secrets import MASK
from ..comparison import Action, Change, ChangeSet, Edit
from ..hints.renames import Advice, Hint, Rename
from ..verdict import Verdict, is_certain

_LONGEST_VALUE = 60


def as_data(
    changes: ChangeSet, verdict: Verdict, advice: Advice, has_secret_keys: Callable[[Change], bool]
) -> dict[str, Json]:
    counts = Counter(change.action for change in changes.changes)
    return {
        "destructive": verdict.fails,
        "total": {action.value: counts[action] for action in Action} | {"unchanged": changes.unchanged},
        "resources": [
            _change(change, verdict, has_secret_keys(change)) for change in _under_their_sources(changes.changes)
        ],
        "outputs": [{"name": name, "action": action.value} for name, action in changes.outputs.items()],
        "hints": [_hint(hint) for hint in advice.hints],
        "beyond_keep": [_obstacle(rename) for rename in advice.beyond_keep],
    }


def _under_their_sources(changes: list[Change]) -> list[Change]:
    places = {change.name: place for place, change in enumerate(changes)}
    return sorted(changes, key=lambda c: (places.get(c.entry.source, places[c.name]), bool(c.entry.source)))


def _change(change: Change, verdict: Verdict, secret_keys: bool) -> dict[str, Json]:
    origin, standing = change.entry.origin, verdict.losses.get(change.name)
    return {
        "name": change.name,
        "type": change.entry.type,
        "action": change.action.value,
        "loss": standing.value if standing else None,
        "certain": is_certain(change) if standing else None,
        "stack": change.stack or None,
        "loop": origin.loop if origin else None,
        "keys": [MASK if secret_keys else key for key in origin.keys] if origin else [],
        "source": change.entry.source or None,
        "moved_to": change.moved_to or None,
        "moved_from": change.moved_from or None,
        "holds_data": change.holds_data,
        "reason": change.reason or None,
        "fate": change.fate._asdict() if change.fate else None,
        "properties": [_edit(edit, change.secret or secret_keys) for edit in change.edits],
    }


def _edit(edit: Edit, secret: bool) -> dict[str, Json]:
    found = edit.difference
    values = (found.old, found.new)
    short = all(value is None or (isinstance(value, str) and len(value) <= _LONGEST_VALUE) for value in values)
    shown = short and not secret and found.old != found.new
    replaces = edit.action is Action.REPLACE
    return {
        "path": ".".join(str(step) for step in found.path if step != "Fn::Base64") or "Properties",
        "action": edit.action.value,
        "sure": found.sure,
        "values": list(values) if shown else None,
        "through": list(found.through),
        "doubt": None if replaces else edit.doubt or None,
        "reason": edit.doubt or None if replaces else None,
        "refused": edit.refused,
    }


def _hint(hint: Hint) -> dict[str, Json]:
    edit = hint.edit
    guesses = dict.fromkeys(rename.only_if for rename in hint.renames if rename.only_if)
    return {
        "renames": [_rename(rename, hint.tried) for rename in hint.renames],
        "file": edit.document.name if edit else None,
        "loop": edit.loop if edit else None,
        "replaces": edit.replaces if edit else None,
        "option": edit.option if edit else None,
        "keep": edit.for_each.get("Keep") if edit else None,
        "text": edit.text if edit else None,
        "advice": hint.advice or None,
        "only_if": [{"old": old, "new": new} for old, new in guesses],
        "beyond_keep": [_obstacle(rename) for rename in hint.renames if rename.why],
        "needs_others": hint.needs_others,
        "other_losses": [{"name": change.name, "action": change.action.value} for change in hint.other_losses],
    }


def _obstacle(rename: Rename) -> dict[str, Json]:
    return {"old": rename.old, "new": rename.new, "why": rename.why}


def _rename(rename: Rename, tried: bool) -> dict[str, Json]:
    outcome = (rename.outcome.value if rename.outcome else "unchanged") if tried else None
    return {"old": rename.old, "new": rename.new, "outcome": outcome}
