"""`plan` over folders."""

import os
from collections.abc import Sequence
from dataclasses import replace

from ..commands.plan.replacement.old_inputs import GIT
from ..commands.plan.report.model import Plan, Report, Unplanned
from ..commands.plan.request import Request
from ..commands.plan.run import plan_update
from ..documents.revision import Revision
from ..inputs.samconfig import environments_of
from ..reporting.findings import Failure, UsageError
from .deployments import Deployment, all_parameters, wanted_deployments
from .history import History
from .workers import Progress, in_parallel

_UNREAD = "This file has changed, but no template goes with it. Set template_file in it, or give --config-file."


def plan_folders(paths: Sequence[str], request: Request, progress: Progress) -> Report:
    """`request` holds the options. Each deployment gets a copy, with its own template and environment."""
    deployments = wanted_deployments(paths, request.inputs)
    request = replace(request, also_declared=all_parameters(deployments))
    if request.old:
        history = History(_revision(request.old, near=paths[0]), request.inputs)
        emptied, abandoned = history.left_behind(paths, deployments)
        requests = [_against_history(each, history, request) for each in (*deployments, *emptied)]
        outcomes = in_parallel(_plan, requests, "Planning", progress)
        outcomes += (Unplanned(file, "default", (), _UNREAD) for file in history.unread_configs(paths, deployments))
    else:
        abandoned = []
        outcomes = _against_stacks(deployments, request, progress)
    plans = [each for each in outcomes if isinstance(each, Plan)]
    unplanned = [each for each in outcomes if isinstance(each, Unplanned)]
    return Report(plans, unplanned, [each.label for each in abandoned], is_project=True)


def following_renames(request: Request) -> Request:
    """For one template: compares it with what deployed its stack at the revision, even under another name."""
    label = (request.old or "").removeprefix(GIT)
    if not request.old or label == request.old or ":" in label or not os.path.isfile(request.template):
        return request
    inputs = request.inputs
    history = History(Revision.open(label, near=request.template), inputs)
    for environment in environments_of(request.template, inputs.config_file, inputs.files):
        if environment.name == (inputs.config_env or "default"):
            request = _with_predecessor(request, history.predecessor(Deployment(request.template, environment)))
    return replace(request, revision=history.revision)


def _revision(old: str, near: str) -> Revision:
    label = old.removeprefix(GIT)
    if label == old or ":" in label:
        raise UsageError("Several templates are compared with --from git:REV, or with --stack.")
    return Revision.open(label, near)


def _against_history(deployment: Deployment, history: History, shared: Request) -> Request:
    request = replace(_request_for(deployment, shared), revision=history.revision)
    return _with_predecessor(request, history.predecessor(deployment))


def _with_predecessor(request: Request, predecessor: Deployment | None) -> Request:
    if predecessor is None:
        return request
    return replace(request, old=f"{request.old}:{predecessor.template}", old_env=predecessor.environment.name)


def _against_stacks(deployments: list[Deployment], shared: Request, progress: Progress) -> list[Plan | Unplanned]:
    if shared.stack and len(deployments) > 1:
        raise UsageError("One stack cannot serve several templates. Give --stack no name, to use each stack_name.")
    requests, unplanned = [], []
    for deployment in deployments:
        if shared.stack or deployment.has_own_stack(deployments):
            requests.append(_request_for(deployment, shared))
        else:
            message = "No samconfig gives it a stack of its own. Set template_file and stack_name in an environment."
            unplanned.append(Unplanned(deployment.template, deployment.environment.name, (), message))
    return [*in_parallel(_plan, requests, "Planning", progress), *unplanned]


def _request_for(deployment: Deployment, shared: Request) -> Request:
    others = set(shared.also_declared) - deployment.parameters
    old_parameters = tuple(given for given in shared.old_parameters if given.name not in others)
    inputs = deployment.inputs(shared.inputs)
    return replace(shared, template=deployment.template, inputs=inputs, old_parameters=old_parameters)


def _plan(request: Request) -> Plan | Unplanned:
    try:
        return plan_update(request)
    except Failure as failure:
        return Unplanned(request.template, request.inputs.config_env or "default", failure.findings, failure.message)
