"""What makes CloudFormation refuse a whole stack: its status, and loops that no macro would expand."""

from collections.abc import Iterator

from ..replacement.both_sides import Sides
from .failure import UpdateFailure

_UPDATABLE = ("CREATE", "UPDATE", "UPDATE_ROLLBACK", "IMPORT", "IMPORT_ROLLBACK")
_FIXES = {
    "ROLLBACK_COMPLETE": "Its creation failed. Delete it, and deploy it afresh.",
    "ROLLBACK_FAILED": "Its creation failed. Delete it, and deploy it afresh.",
    "DELETE_FAILED": "Finish deleting it, and deploy it afresh.",
    "UPDATE_ROLLBACK_FAILED": "Run aws cloudformation continue-update-rollback first.",
}


def unfit_stacks(sides: Sides) -> Iterator[UpdateFailure]:
    for name, stack in (sides.live.stacks if sides.live else {}).items():
        if stack.status.removesuffix("_COMPLETE") in _UPDATABLE:
            continue
        if stack.status in ("CREATE_FAILED", "UPDATE_FAILED"):
            reason = f"The stack is {stack.status}, and takes an update only if rollback stays disabled."
            yield UpdateFailure(name, False, reason, "Run aws cloudformation rollback-stack, and plan again.")
        else:
            fix = _FIXES.get(stack.status, "Plan again when its last operation is complete.")
            yield UpdateFailure(name, True, f"The stack is {stack.status}, which allows no update.", fix)


def unexpanded_loops(sides: Sides) -> Iterator[UpdateFailure]:
    for name, fault in sides.unexpanded:
        yield UpdateFailure(name, True, fault.cause, fault.fix)
