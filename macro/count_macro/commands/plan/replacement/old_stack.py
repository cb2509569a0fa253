"""The sides of `plan --stack`: the old one is a deployed stack, whose values the new one keeps."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from ....analysis.nested.parts import Part
from ....aws.client import Aws, AwsError, AwsRefusal
from ....aws.stacks import Stack, find_stack
from ....core.parameters import is_ssm
from ....documents.document import Document
from ....inputs.loader import Expanded, Loaded
from ....inputs.parameters import Previous, conceal
from ....reporting.findings import Finding, InputError, UsageError, gathering
from ....reporting.secrets import secret_parameters
from ..request import Request
from .both_sides import Sides, resolve_both
from .deployed import DeployedStacks
from .side import Follow, Side


def with_stack(loaded: Loaded, request: Request) -> Sides:
    name = request.stack or loaded.config.stack_name
    if not name:
        raise UsageError(f"No samconfig gives {loaded.document.name} a stack_name. Give --stack NAME.")
    _check_region(loaded)
    aws, stack = loaded.aws, find_stack(loaded.aws, name)
    if stack is None and name != loaded.config.stack_name:
        raise AwsError(f"There is no stack {name} in {aws.region}. Check the name, --region and --profile.")
    account = stack.account_id if stack else aws.account_id()
    loaded = replace(loaded, inputs=replace(loaded.inputs, account_id=loaded.inputs.account_id or account))
    where = f"{stack.name if stack else name} in account {account}, {aws.region}"
    stacks = DeployedStacks(aws, stack, loaded.inputs.macro_name, request.trusted_macros)
    if stack and not stack.is_empty:
        return replace(_update_of(stack, loaded, stacks, request.also_declared), heading=f"The stack {where}.")
    new = loaded.expand(previous=Previous(), also_declared=request.also_declared)
    sides = resolve_both(stacks, new, secret_parameters(loaded.document.tree), loaded.inputs.macro_name)
    if stack and stack.status != "REVIEW_IN_PROGRESS":
        stacks.live.stacks[""] = stack  # Its status stands in the way.
    return replace(sides, live=stacks.live, heading=f"A first deployment of the stack {where}.")


def _check_region(loaded: Loaded) -> None:
    inputs, config = loaded.inputs, loaded.config
    sams = Aws(inputs.profile or config.profile, inputs.region or config.region, reads_aws_region=False).region
    if sams and sams != loaded.aws.region:
        cause = f"AWS_REGION is {loaded.aws.region}, but sam deploy ignores that variable and would deploy to {sams}."
        raise AwsError(f"{cause} Give --region to both commands.")


def _update_of(stack: Stack, loaded: Loaded, stacks: DeployedStacks, also_declared: Collection[str]) -> Sides:
    secrets = conceal(loaded.sources(), loaded.document, stack.processed)

    def old(new: Side) -> tuple[Part, Follow]:
        return stacks.old_root(secrets, new), partial(stacks.old_child, new=new)

    with gathering() as warnings:
        previous = Previous(stack.previous_values, _ssm_values_now(loaded, stack, warnings))
        new = _expanded_for(stack, loaded, previous, also_declared)
        sides = resolve_both(stacks, new, secrets, loaded.inputs.macro_name, old)
    if sides.new.unread:
        hidden = [name for name in stack.marked if name in sides.new.assumed]
        warnings += (_asking_for(name, loaded.document)._replace(severity="warning") for name in hidden)
    return replace(sides, live=stacks.live, warnings=[*warnings, *sides.warnings])


def _expanded_for(stack: Stack, loaded: Loaded, previous: Previous, also_declared: Collection[str]) -> Expanded:
    try:
        return loaded.expand(previous=previous, also_declared=also_declared)
    except InputError as error:
        for name in set(stack.marked).difference(loaded.sources().chosen):
            if error.first_error.path == ("Parameters", name):
                raise InputError(_asking_for(name, loaded.document)) from None
        raise


def _asking_for(name: str, document: Document) -> Finding:
    cause = f"The stack gives {name} with a ?, which may stand for a character outside ASCII."
    return document.finding(("Parameters", name), cause, f"Loops need its real value: give it with -p {name}=VALUE.")


def _ssm_values_now(loaded: Loaded, stack: Stack, warnings: list[Finding]) -> dict[str, str]:
    """An update reads Parameter Store afresh, so the stack's ResolvedValue is only the old value."""
    declared = loaded.document.section("Parameters")
    values = {}
    for name, key in stack.parameters.items():
        if key and is_ssm(declared.get(name)) and not loaded.inputs.resolve_ssm:
            try:
                values[name] = loaded.aws.ssm_value(key)
            except AwsRefusal as error:
                cause = f"The next value of parameter {name} is not known. {error.message}"
                warnings.append(loaded.document.warning(cause))
    return values
