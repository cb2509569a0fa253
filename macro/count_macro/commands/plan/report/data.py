"""A report as `--format json` gives it."""

from ....core.values import Json
from ....inputs.project import Approval
from ..changes import Action, Change, Edit
from ..hints.renames import Hint, Rename
from .approvals import entries_to_add
from .model import Plan, Report, shown_path, shown_values


def as_data(report: Report) -> dict[str, Json]:
    approvals = {
        "approved": [_approval(each) for each in report.approvals],
        "approves_nothing": [_approval(each) for each in report.unused if isinstance(each, Approval)],
        "to_approve": entries_to_add(report),
    }
    if not report.is_project:
        return _plan(report.plans[0]) | approvals
    return {
        "destructive": report.fails,
        "total": report.totals,
        "stacks": [{"template": plan.template, "env": plan.env} | _plan(plan) for plan in report.plans],
        "unplanned": [
            {"template": each.template, "env": each.env, "errors": [error.cause for error in each.errors]}
            for each in report.unplanned
        ],
        "abandoned": report.abandoned,
    } | approvals


def _approval(approval: Approval) -> dict[str, Json]:
    return {key: getattr(approval, key) for key in ("item", "resource", "env", "reason", "file", "line")}


def _plan(plan: Plan) -> dict[str, Json]:
    return {
        "destructive": plan.fails,
        "heading": plan.heading or None,
        "total": plan.totals,
        "resources": [_change(change) for change in plan.changes],
        "outputs": [{"name": name, "action": action} for name, action in plan.outputs.items()],
        "hints": [_hint(hint) for hint in plan.advice.hints],
        "beyond_keep": _obstacles(plan.advice.beyond_keep),
        "failures": [each._asdict() | {"standing": plan.standing(each)} for each in plan.failures],
        "assumptions": plan.assumptions,
    }


def _change(change: Change) -> dict[str, Json]:
    return {
        "name": change.name,
        "type": change.entry.type,
        "action": change.action,
        "loss": change.standing,
        "certain": change.is_certain if change.standing else None,
        "stack": change.stack or None,
        "loop": change.loop or None,
        "keys": change.keys,
        "source": change.entry.source or None,
        "moved_to": change.moved_to or None,
        "moved_from": change.moved_from or None,
        "holds_data": change.holds_data,
        "reason": change.reason or None,
        "fate": change.fate._asdict() if change.fate else None,
        "properties": [_edit(change, edit) for edit in change.edits],
    }


def _edit(change: Change, edit: Edit) -> dict[str, Json]:
    reason, replaces = edit.reason or None, edit.action is Action.REPLACE
    return {
        "path": shown_path(edit.difference.path),
        "action": edit.action,
        "sure": edit.difference.sure,
        "values": shown_values(change, edit),
        "through": edit.difference.through,
        "doubt": None if replaces else reason,
        "reason": reason if replaces else None,
        "refused": edit.refused,
    }


def _hint(hint: Hint) -> dict[str, Json]:
    edit = hint.edit
    return {
        "renames": [{"old": each.old, "new": each.new, "outcome": hint.outcome(each)} for each in hint.renames],
        "file": edit and edit.file,
        "loop": edit and edit.loop,
        "replaces": edit and edit.replaces,
        "option": edit and edit.option,
        "keep": edit and edit.for_each.get("Keep"),
        "text": edit and edit.text,
        "advice": hint.advice or None,
        "only_if": [{"old": old, "new": new} for old, new in hint.guesses],
        "beyond_keep": _obstacles(hint.renames),
        "needs_others": hint.needs_others,
        "other_losses": [{"name": name, "action": action} for name, action in hint.other_losses],
    }


def _obstacles(renames: list[Rename]) -> list[Json]:
    return [{"old": each.old, "new": each.new, "why": each.why} for each in renames if each.why]
