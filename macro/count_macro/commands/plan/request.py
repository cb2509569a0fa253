"""What a user asks `plan` for."""

from collections.abc import Collection
from dataclasses import dataclass

from ...documents.revision import Revision
from ...inputs.loader import Inputs
from ...inputs.parameter_files import Given
from ...reporting.findings import UsageError


@dataclass(frozen=True)
class Request:
    """One template in one environment, to be compared with `old` or with a deployed `stack`.

    `old` is a path, `git:REV` or `git:REV:PATH`. An empty `stack` stands for the samconfig's. The losses that match
    a pattern in `allow` do not fail the plan, nor with `certain_only` does anything that is only possible.
    """

    template: str
    inputs: Inputs
    old: str | None = None
    old_parameters: tuple[Given, ...] = ()
    old_parameters_files: tuple[str, ...] = ()
    stack: str | None = None
    allow: tuple[str, ...] = ()
    certain_only: bool = False
    trusted_macros: tuple[str, ...] = ()
    macro_function: str | None = None
    # For a run over many templates:
    revision: Revision | None = None  # The one that `old` names, if it has been opened.
    old_env: str | None = None  # The environment's name on the old side, if that was another.
    also_declared: Collection[str] = ()  # The parameters of the other templates.

    def __post_init__(self) -> None:
        if bool(self.old) == (self.stack is not None):
            raise UsageError("Give either --from OLD or --stack NAME.")
        if not self.old and (self.old_parameters or self.old_parameters_files):
            raise UsageError("--from-parameter and --from-parameters-file go with --from: a stack has its own values.")
        self.inputs.share_standard_input(self.template, self.old or "", *self.old_parameters_files)
