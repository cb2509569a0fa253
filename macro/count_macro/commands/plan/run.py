"""From a template and what it replaces to the plan."""

from dataclasses import replace

from ...inputs.loader import Loaded
from ...reporting.findings import gathering
from ...reporting.secrets import MASK
from .blind_spots import assumptions
from .changes import Change
from .comparison import compare
from .deployed_function import ask_deployed_function
from .failures.exports import assumed_of_exports
from .failures.find import find_failures, update_warnings
from .hints.renames import advise
from .items import with_items
from .replacement.both_sides import Sides
from .replacement.old_file import with_file
from .replacement.old_stack import with_stack
from .report.model import Plan
from .request import Request
from .verdict import is_for, judge, unspent


def plan_update(request: Request) -> Plan:
    """Raises `Failure`. The request and the plan can both be pickled."""
    loaded = request.inputs.load(request.template)
    env = request.inputs.config_env or "default"
    with gathering(loaded.warnings) as warnings:
        sides = _sides(request, loaded)
        warnings += sides.warnings
        heading = _heading(sides, loaded, request)
        found = compare(sides)
        warnings += (loaded.document.warning(cause, fix) for cause, fix in update_warnings(found))
        failures = find_failures(found)
        approvals = unspent(loaded.project, sides.spent)
        own = [each for each in approvals if is_for(each, request.template, env)]
        changes = with_items(found.changes, sides, [each.item for each in own if each.item])
        verdict = judge(changes, [*request.allow, *own], request.certain_only)
        advice = advise(sides, verdict.changes)
    return Plan(
        template=request.template,
        env=env,
        heading=heading,
        changes=[_without_secrets(change, sides) for change in _under_their_sources(verdict.changes)],
        unchanged=found.unchanged,
        outputs=found.outputs,
        failures=failures,
        advice=advice,
        assumptions=list(dict.fromkeys([*assumptions(sides), *assumed_of_exports(found)])),
        warnings=warnings,
        certain_only=request.certain_only,
        leaves=[*request.allow, *approvals],
        used=verdict.used,
        project_file=loaded.project.file,
    )


def _sides(request: Request, loaded: Loaded) -> Sides:
    sides = with_file(loaded, request) if request.old else with_stack(loaded, request)
    return replace(sides, trusted=request.trusted_macros)


def _heading(sides: Sides, loaded: Loaded, request: Request) -> str:
    """Raises `InputError` if the deployed macro would make something else of the new templates."""
    if request.stack is None:
        return sides.heading
    unasked = ask_deployed_function(loaded.aws, sides.new.stacks.values(), request.macro_function)
    return f"{sides.heading.removesuffix('.')}; {unasked.removesuffix('.')}." if unasked else sides.heading


def _under_their_sources(changes: list[Change]) -> list[Change]:
    places = {change.name: place for place, change in enumerate(changes)}

    def place(change: Change) -> tuple[int, bool]:
        return places.get(change.entry.source, places[change.name]), bool(change.entry.source)

    return sorted(changes, key=place)


def _without_secrets(change: Change, sides: Sides) -> Change:
    if not (change.entry.origin and change.is_item and sides.loops_over_secrets(change.stack)):
        return change
    origin = change.entry.origin._replace(keys=(MASK,) * len(change.keys))
    return replace(change, secret=True, entry=replace(change.entry, origin=origin))
