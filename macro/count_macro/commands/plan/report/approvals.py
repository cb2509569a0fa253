"""Writes the entries of count-macro.toml that would approve the losses on which a report fails."""

import json
import os
from collections import defaultdict
from pathlib import Path

from ....inputs.folders import FILE_NAME
from ....reporting.escaping import printable
from ..changes import Standing
from .model import Plan, Report


def file_to_edit(report: Report) -> str:
    """The file for the first failing plan. An entry that belongs in another one says so."""
    return _file_for(next(plan for plan in report.plans if plan.fails), report)


def _file_for(plan: Plan, report: Report) -> str:
    """Its project's file, or else a new one in the nearest folder that holds all the failing templates without one."""
    if plan.project_file:
        return plan.project_file
    without = [each.template for each in report.plans if each.fails and not each.project_file]
    folder = os.path.commonpath([os.path.dirname(os.path.abspath(template)) for template in without])
    return os.path.relpath(os.path.join(folder, FILE_NAME))


def entries_to_add(report: Report) -> list[str]:
    """An item that leaves is one entry. So is a loss that every stage of a template has."""
    losses: dict[tuple[str, str, str], dict[str, Plan]] = defaultdict(dict)
    for plan in report.plans:
        for change in plan.changes:
            if change.standing is Standing.FAILS:
                key, value = ("item", change.item) if change.item else ("resource", change.name)
                losses[plan.template, key, value][plan.env] = plan
    files = {plan: _file_for(plan, report) for plan in report.plans if plan.fails}
    usual_file = next(iter(files.values()), "")
    entries = []
    for (template, key, value), plans in losses.items():
        stages = [plan for plan in report.plans if plan.template == template]
        is_everywhere = len(plans) == len(stages) and (len(stages) > 1 or "default" in plans)
        for env, plan in plans.items():
            folder = os.path.dirname(files[plan])
            header = "[[approved]]" if files[plan] == usual_file else f"[[approved]]  # In {printable(files[plan])}"
            path = "" if template == "-" else Path(os.path.relpath(template, folder or ".")).as_posix()
            fields = {"template": path, "env": "" if is_everywhere else env, key: value}
            lines = [f"{name} = {_toml(text)}" for name, text in fields.items() if text]
            entries.append("\n".join([header, *lines, 'reason = ""  # Say why this loss is meant.']))
    return list(dict.fromkeys(entries))


def _toml(text: str) -> str:
    return printable(json.dumps(text, ensure_ascii=False))
