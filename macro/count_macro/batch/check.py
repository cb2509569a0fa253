"""`check` over folders."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..commands.check.run import Checked, Checker
from ..inputs.loader import Inputs
from ..reporting.findings import Failure, Finding, in_order
from .deployments import Deployment, all_parameters, wanted_deployments
from .workers import Progress, in_parallel

_checker = functools.cache(Checker)  # One for each process, since it loads cfn-lint's rules.


class _Work(NamedTuple):
    """What the checks of all deployments share."""

    inputs: Inputs
    also_declared: frozenset[str]
    lint_config: str | None
    fail_from: str | None

    def check(self, deployment: Deployment) -> list[Finding]:
        checker = _checker(self.lint_config, self.fail_from)
        try:
            return checker.template(deployment.template, deployment.inputs(self.inputs), self.also_declared)
        except Failure as failure:  # An error from AWS.
            return [*failure.findings, Finding(deployment.template, failure.message, "")]


def check_folders(
    paths: Sequence[str], inputs: Inputs, lint_config: str | None, fail_from: str | None, progress: Progress
) -> Checked:
    deployments = wanted_deployments(paths, inputs)
    work = _Work(inputs, all_parameters(deployments), lint_config, fail_from)
    results = in_parallel(work.check, deployments, "Checking", progress)
    by_template: dict[str, dict[str, list[Finding]]] = defaultdict(dict)
    for deployment, findings in zip(deployments, results, strict=True):
        by_template[deployment.template][deployment.environment.name] = findings
    merged = [finding for by_environment in by_template.values() for finding in _once(by_environment)]
    environments = tuple(dict.fromkeys(deployment.environment.name for deployment in deployments))
    return Checked(len(by_template), in_order(merged), environments)


def _once(by_environment: dict[str, list[Finding]]) -> Iterator[Finding]:
    """Each of a template's findings once. One that only some of its environments have names them."""
    first: dict[object, Finding] = {}
    environments: dict[object, dict[str, None]] = defaultdict(dict)
    for environment, findings in by_environment.items():
        for finding in findings:
            identity = finding._replace(copy="")
            first.setdefault(identity, finding)
            environments[identity][environment] = None
    for key, finding in first.items():
        if len(environments[key]) == len(by_environment):
            yield finding
        else:
            yield finding._replace(cause=f"In {', '.join(environments[key])}: {finding.cause}")
