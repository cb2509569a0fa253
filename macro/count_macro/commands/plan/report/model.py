"""Finished plans, from which every format is made."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from ....core.diagnostics import Path
from ....inputs.project import Approval
from ....reporting.findings import Finding
from ..changes import Action, Change, Edit, Standing
from ..failures.failure import UpdateFailure
from ..hints.renames import Advice
from ..verdict import Leave, is_for

_LONGEST_VALUE = 60
_CREDENTIAL = re.compile(r"(?i)(password|secret|secret_?string|token|(api|private|secret|access)_?key)$")
_Said = TypeVar("_Said", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Plan:
    """What one update of one stack would do.

    Among the `changes`, what SAM made follows its source. `heading` is empty if the old side needs no word. `leaves`
    are the patterns of --allow and the approvals that are not spent, and `used` those that let a loss pass here.
    """

    template: str
    env: str
    heading: str
    changes: list[Change]
    unchanged: int
    outputs: dict[str, Action]
    failures: list[UpdateFailure]
    advice: Advice
    assumptions: list[str]
    warnings: list[Finding]
    certain_only: bool
    leaves: list[Leave]
    used: list[Leave]
    project_file: str | None

    @property
    def fails(self) -> bool:
        is_refused = any(self.standing(failure) is Standing.FAILS for failure in self.failures)
        return is_refused or any(change.standing is Standing.FAILS for change in self.changes)

    @property
    def totals(self) -> Counter[str]:
        counts = Counter(change.action for change in self.changes)
        return Counter({action.value: counts[action] for action in Action} | {"unchanged": self.unchanged})

    @property
    def is_quiet(self) -> bool:
        return not (self.changes or self.outputs or self.failures)

    def standing(self, failure: UpdateFailure) -> Standing:
        return Standing.IGNORED if self.certain_only and not failure.certain else Standing.FAILS


class Unplanned(NamedTuple):
    """A template that has no plan in an environment, with the findings or the message that say why."""

    template: str
    env: str
    findings: tuple[Finding, ...]
    message: str = ""

    @property
    def errors(self) -> list[Finding]:
        errors = [finding for finding in self.findings if finding.severity == "error"]
        return [*errors, Finding(self.template, self.message, "")] if self.message else errors


@dataclass(frozen=True)
class Report:
    """All the plans of one run. Unless it `is_project`, it has just one, and does not name it.

    `abandoned` are the root templates that have gone, whose stacks nothing deletes.
    """

    plans: Sequence[Plan]
    unplanned: Sequence[Unplanned] = ()
    abandoned: Sequence[str] = ()
    is_project: bool = False

    @property
    def fails(self) -> bool:
        return any(plan.fails for plan in self.plans)

    @property
    def totals(self) -> Counter[str]:
        totals = Counter(dict.fromkeys([*(action.value for action in Action), "unchanged"], 0))
        for plan in self.plans:
            totals.update(plan.totals)
        return totals

    @property
    def approvals(self) -> list[Approval]:
        """Those that let a loss pass."""
        return list(dict.fromkeys(each for plan in self.plans for each in plan.used if isinstance(each, Approval)))

    @property
    def unused(self) -> list[Leave]:
        """What lets no loss pass in any plan. A single plan does not judge the approvals for other stacks."""
        used = {leave for plan in self.plans for leave in plan.used}
        judged = (
            leave
            for plan in self.plans
            for leave in plan.leaves
            if self.is_project or isinstance(leave, str) or is_for(leave, plan.template, plan.env)
        )
        return [leave for leave in dict.fromkeys(judged) if leave not in used]

    @property
    def findings(self) -> list[Finding]:
        """The warnings of every plan, and what stopped the others."""
        findings = [finding for plan in self.plans for finding in plan.warnings]
        for each in self.unplanned:
            findings += [*each.findings, *each.errors]
        return list(dict.fromkeys([*findings, *map(self._needless, self.unused)]))

    def _needless(self, leave: Leave) -> Finding:
        if isinstance(leave, Approval):
            cause = f"The approval of {leave.item or leave.resource} approves nothing in this plan."
            fix = "Remove it, or give the key or name as the plan lists it."
            return Finding(leave.file, cause, fix, leave.line, 1, severity="warning")
        file = "" if self.is_project else self.plans[0].template
        cause = f"--allow {leave} matches nothing that is replaced or removed."
        return Finding(file, cause, "Remove it, or give the name as the plan lists it.", severity="warning")


def said_once(report: Report, of_plan: Callable[[Plan], Iterable[_Said]]) -> dict[_Said, list[Plan]]:
    """Each thing that is said of some plan, with all the plans that it is said of."""
    said = defaultdict(list)
    for plan in report.plans:
        for each in dict.fromkeys(of_plan(plan)):
            said[each].append(plan)
    return said


def shown_path(path: Path) -> str:
    return ".".join(str(step) for step in path if step != "Fn::Base64") or "Properties"


def shown_values(change: Change, edit: Edit) -> list[str | None] | None:
    """The old value and the new, if they differ, are short texts or not set, and cannot be secret."""
    old, new = edit.difference.old, edit.difference.new
    are_short = all(value is None or (isinstance(value, str) and len(value) <= _LONGEST_VALUE) for value in (old, new))
    is_secret = change.secret or any(_CREDENTIAL.search(str(step)) for step in edit.difference.path[-1:])
    return [old, new] if are_short and old != new and not is_secret else None
