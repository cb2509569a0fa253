"""Matches today's deployments with those of a git revision, where they may have had other names."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from ..documents.files import DISK, Files
from ..documents.revision import Revision
from ..inputs.loader import Inputs
from ..inputs.samconfig import environments_of
from .deployments import Deployment, deployments, in_environment
from .templates import is_template


class History:
    """What a project deployed at one revision."""

    def __init__(self, revision: Revision, inputs: Inputs) -> None:
        self.revision = revision
        self._inputs = replace(inputs, files=revision)

    def predecessor(self, deployment: Deployment) -> Deployment | None:
        """What deployed the same stack then, if this template and environment did not.

        After a rename, `sam deploy` updates the old stack. To call it a new one would pass that update unseen.
        """
        environment = deployment.environment
        if not environment.stack_name or self._is_among(deployment, self.revision):
            return None
        stack = environment.stack_name, environment.region
        same = [each for each in self._gone if (each.environment.stack_name, each.environment.region) == stack]
        # Stages in different accounts may share a stack's name, so one with the same environment comes first.
        return next(iter(in_environment(same, environment.name) or same), None)

    def left_behind(self, paths: Sequence[str], today: list[Deployment]) -> tuple[list[Deployment], list[Deployment]]:
        """The revision's deployments under these paths that nothing goes on with.

        First come those whose file is still there but is no template, which is a fault. The others are abandoned.
        """
        predecessors = filter(None, map(self.predecessor, today))
        continued = {each.identity for each in (*today, *predecessors)}
        existing = [path for path in paths if self.revision.is_folder(path) or self.revision.is_file(path)]
        emptied, abandoned = [], []
        for each in in_environment(deployments(existing, self._inputs), self._inputs.config_env):
            if each.identity in continued:
                continue
            if DISK.is_file(each.template) and not is_template(each.template):
                emptied.append(each)
            else:
                abandoned.append(each)
        return emptied, abandoned

    @cached_property
    def _gone(self) -> list[Deployment]:
        """Those of the whole repository that are not there today, since a template may have come from any folder."""
        then = deployments([os.path.relpath(self.revision.top)], self._inputs)
        return [each for each in then if not self._is_among(each, DISK)]

    def _is_among(self, deployment: Deployment, files: Files) -> bool:
        if not files.is_file(deployment.template):
            return False
        environments = environments_of(deployment.template, self._inputs.config_file, files)
        own = deployment.environment
        return any((each.name, each.stack_name) == (own.name, own.stack_name) for each in environments)
