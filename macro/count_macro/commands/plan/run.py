"""From a template and what it replaces to the plan."""

from dataclasses import dataclass, replace

from ...inputs.loader import Inputs
from ...inputs.parameter_files import Given
from ...reporting.findings import UsageError, gathering
from ...reporting.secrets import MASK
from .changes import Change
from .comparison import compare
from .hints.renames import advise
from .replacement.both_sides import Sides, with_file, with_stack
from .report.model import Plan
from .verdict import unused_patterns, with_standings


@dataclass(frozen=True)
class Request:
    """One template in one environment, to be compared with the template at `old` or with a deployed `stack`.

    The losses that match a pattern in `allow` do not fail the plan, nor with `certain_only` the doubtful ones.
    """

    template: str
    inputs: Inputs
    old: str | None = None
    old_parameters: tuple[Given, ...] = ()
    stack: str | None = None
    allow: tuple[str, ...] = ()
    certain_only: bool = False


def plan_update(request: Request) -> Plan:
    old, stack = request.old or "", request.stack
    if bool(old) == bool(stack):
        raise UsageError("Give either --from OLD or --stack NAME.")
    if stack and request.old_parameters:
        raise UsageError("--from-parameter goes with --from: a stack has its own values.")
    request.inputs.share_standard_input(request.template, old)
    loaded = request.inputs.load(request.template)
    with gathering(loaded.warnings) as warnings:
        sides = with_stack(loaded, stack) if stack else with_file(loaded, old, request.old_parameters)
        warnings += sides.warnings
        changes, unchanged, outputs = compare(sides)
        changes = with_standings(changes, request.allow, request.certain_only)
        for pattern in unused_patterns(changes, request.allow):
            cause = f"--allow {pattern} matches nothing that is replaced or removed."
            warnings.append(loaded.document.warning(cause, "Remove it, or give the name as the plan lists it."))
        advice = advise(sides, changes)
    shown = [_without_secrets(change, sides) for change in _under_their_sources(changes)]
    return Plan(shown, unchanged, outputs, advice, warnings)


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
