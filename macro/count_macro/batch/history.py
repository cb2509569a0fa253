"""Matches today's deployments with those of a git revision, where they may have had other names."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ..documents.files import DISK
from ..documents.revision import Revision
from ..inputs.loader import Inputs
from ..inputs.samconfig import config_in, environments_of, gives_values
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
        if not deployment.environment.stack_name or self._is_settled(deployment):
            return None
        then, today = self._whole_repository
        gone = [old for old in then if not any(_goes_on(old, new) for new in today)]
        same = [old for old in gone if _is_one_stack(old, deployment)]
        own_past = [old for old in then if _goes_on(old, deployment)]
        if own_past:  # It may have stood beside the template that was deployed, and taken its place.
            if own_past[0].has_own_stack(then) or not deployment.has_own_stack(today):
                return None
            same = [old for old in same if old.has_own_stack(then)]
        same.sort(key=lambda old: not old.has_own_stack(then))
        # Stages in different accounts may share a stack's name, so one with the same environment comes first.
        return next(iter(in_environment(same, deployment.environment.name) or same), None)

    def unread_configs(self, paths: Sequence[str], planned: list[Deployment]) -> list[str]:
        """The samconfigs under these paths that have changed and go with no template. Their values are not planned."""
        if self._inputs.config_file:
            return []
        folders = {Path(file).parent for path in filter(DISK.is_folder, paths) for file in DISK.listing(path)}
        found = (config_in(folder, DISK) for folder in sorted(folders))
        configs = [str(config) for config in found if config]
        changed = [file for file in _unread(configs, planned) if self._has_changed(file)]
        return _unread(changed, self._whole_repository[1]) if changed else []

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
    def _whole_repository(self) -> tuple[list[Deployment], list[Deployment]]:
        """The deployments then and today, since a template may have come from any folder."""
        top = [os.path.relpath(self.revision.top)]
        return deployments(top, self._inputs), deployments(top, replace(self._inputs, files=DISK))

    def _is_settled(self, deployment: Deployment) -> bool:
        """Whether its environment is as it was, and no file beside it has gone. That saves reading the repository."""
        template = deployment.template
        if not self.revision.is_file(template):
            return False
        config_file = self._inputs.config_file
        if config_file and not self.revision.is_file(deployment.environment.source):
            return True  # The plan finds the former name of that file.
        if DISK.real_path(deployment.folder) in map(os.path.dirname, self.revision.gone):
            return False
        return deployment.environment in environments_of(template, config_file, self.revision)

    def _has_changed(self, file: str) -> bool:
        return self.revision.is_file(file) and self.revision.read_bytes(file) != DISK.read_bytes(file)


def _is_one_stack(old: Deployment, new: Deployment) -> bool:
    """A region that is not set may be any."""
    regions = {old.environment.region, new.environment.region} - {None}
    return old.environment.stack_name == new.environment.stack_name and len(regions) <= 1


def _goes_on(old: Deployment, new: Deployment) -> bool:
    return old.identity == new.identity and _is_one_stack(old, new)


def _unread(configs: list[str], found: list[Deployment]) -> list[str]:
    read = {each.environment.source for each in found}
    return [file for file in configs if DISK.real_path(file) not in read and gives_values(file)]
