"""What is found when an update cannot succeed."""

from typing import NamedTuple


class UpdateFailure(NamedTuple):
    """A reason for which the update fails or, if it is not `certain`, may fail.

    `resource` is a full name, `Outputs.Name` for an output, or empty for the root stack as a whole. `reason` and `fix`
    are whole sentences, with no secret in them.
    """

    resource: str
    certain: bool
    reason: str
    fix: str
