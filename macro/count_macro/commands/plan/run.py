"""From a template and what it replaces to the plan."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from ...core.values import Json
from ...inputs.loader import Inputs
from ...inputs.parameter_files import Given
from ...reporting.findings import Finding, UsageError, gathering
from .comparison import compare
from .hints.renames import advise, has_secret_keys
from .replacement.both_sides import with_file, with_stack
from .report.data import as_data
from .verdict import Standing, judge


class Planned(NamedTuple):
    """`data` is the plan as `--format json` gives it."""

    data: dict[str, Json]
    warnings: list[Finding]


def plan_update(
    path: str,
    inputs: Inputs,
    *,
    old_path: str | None = None,
    old_parameters: tuple[Given, ...] = (),
    stack: str | None = None,
    allow: Sequence[str] = (),
    certain_only: bool = False,
) -> Planned:
    """Compares a template with the one at `old_path`, or with a deployed `stack`.

    The losses that match a pattern in `allow` do not make the plan destructive, nor with `certain_only` the doubtful.
    """
    if bool(old_path) == bool(stack):
        raise UsageError("Give either --from OLD or --stack NAME.")
    if stack and old_parameters:
        raise UsageError("--from-parameter goes with --from: a stack has its own values.")
    inputs.share_standard_input(path, old_path or "")
    loaded = inputs.load(path)
    with gathering(loaded.warnings) as warnings:
        sides = with_stack(loaded, stack) if stack else with_file(loaded, old_path or "", old_parameters)
        warnings += sides.warnings
        changes = compare(sides)
        verdict = judge(changes, allow, certain_only)
        for pattern in verdict.unused:
            cause = f"--allow {pattern} matches nothing that is replaced or removed."
            warnings.append(loaded.document.warning(cause, "Remove it, or give the name as the plan lists it."))
        allowed = {name for name, standing in verdict.losses.items() if standing is Standing.ALLOWED}
        advice = advise(sides, changes, allowed)
        return Planned(as_data(changes, verdict, advice, partial(has_secret_keys, sides=sides)), warnings)
