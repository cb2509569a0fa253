"""Deploys the macro's stack through the SAM CLI, and removes it."""

import json
import re
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from ...aws.client import Aws, AwsError
from ...aws.macro_stack import MacroStack, find_macro_stack, set_protection
from ...aws.sam_cli import find_sam, run_sam
from ...documents.reader import parse_template
from ...reporting.findings import Failure, Finding, gathering
from ...version import VERSION
from .package import add_bytecode, copy_function, template_path
from .request import Options, Request, read_request

Say = Callable[[str], None]
_POLL_SECONDS = 2


def install(options: Options, say: Say) -> list[Finding]:
    """Checks every region before it changes any. Returns warnings."""
    find_sam()
    request = read_request(options, parse_template(template_path().read_text("utf-8"), "The macro's stack"))
    with gathering(request.warnings) as warnings:
        for aws in request.places:
            stack = _own_stack(aws, request.stack_name)
            if stack:
                _check_upgrade(aws, stack, options.allow_downgrade)
        with tempfile.TemporaryDirectory(prefix="count-macro-") as folder:
            _stage(Path(folder), request)
            for aws in request.places:
                say(f"Installing CountMacro {VERSION} for {request.python.runtime} in {_place(aws)}.")
                _deploy(Path(folder), request, aws)
                warnings += _finish(aws, request.stack_name, say)
    return warnings


def uninstall(places: list[Aws], stack_name: str, confirm: Say, say: Say) -> None:
    """`confirm` is given the question, and raises unless the answer is yes."""
    stacks = []
    for aws in places:
        stack = _own_stack(aws, stack_name)
        if stack:
            stacks.append((aws, stack))
        else:
            say(f"There is no stack {stack_name} in {_place(aws)}.")
    if not stacks:
        return
    where = " and ".join(_place(aws) for aws, _ in stacks)
    confirm(
        f"Delete the stack {stack_name}, with the macro and its logs, from {where}? "
        "Stacks that use the macro keep running, but cannot be deployed again without it."
    )
    for aws, stack in stacks:
        _delete(aws, stack)
        say(f"Deleted the stack {stack_name} from {_place(aws)}.")


def _place(aws: Aws) -> str:
    return f"account {aws.account_id()}, {aws.region}"


def _own_stack(aws: Aws, name: str) -> MacroStack | None:
    """Deploying over another stack of this name would delete all that it holds."""
    stack = find_macro_stack(aws, name)
    if stack and not stack.is_ours:
        raise Failure(f"The stack {name} in {aws.region} is not the macro's. Give another --stack-name.")
    return stack


def _check_upgrade(aws: Aws, stack: MacroStack, allow_downgrade: bool) -> None:
    if stack.status == "ROLLBACK_COMPLETE":
        fix = "Run `count-macro uninstall` with the same --region, --profile and --stack-name, and then install again."
        raise Failure(f"The first installation in {aws.region} failed, and left a stack that cannot be updated. {fix}")
    deployed = stack.outputs.get("Version", "")
    if _numbers(deployed) > _numbers(VERSION) and not allow_downgrade:
        raise Failure(
            f"{aws.region} has CountMacro {deployed}, which is newer than this {VERSION}. Templates may need it. "
            "Upgrade the command, or give --allow-downgrade."
        )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall("[0-9]+", version)]


def _stage(folder: Path, request: Request) -> None:
    """Lays the folder out as the top of a checkout is, since the template names its code as `macro/`."""
    shutil.copy(template_path(), folder / "template.yaml")
    copy_function(folder / "macro")
    add_bytecode(folder / "macro", request.python.command)
    settings = {
        "capabilities": "CAPABILITY_IAM",
        "resolve_s3": not any(argument.startswith("--s3-bucket") for argument in request.sam_arguments),
        "s3_prefix": "count-macro",
        "fail_on_empty_changeset": False,
    }
    # JSON is YAML. Values in a file need no quoting, and a --config-file takes the place of these settings.
    config = {"version": 0.1, "default": {"deploy": {"parameters": settings}}}
    (folder / "samconfig.yaml").write_text(json.dumps(config), "utf-8")
    (folder / "parameters.yaml").write_text(json.dumps(request.parameters), "utf-8")


def _deploy(folder: Path, request: Request, aws: Aws) -> None:
    """A parameter that is not given keeps the stack's value."""
    arguments = ["deploy", "--template-file", "template.yaml", "--parameter-overrides", "file://parameters.yaml"]
    arguments += ["--stack-name", request.stack_name, "--region", str(aws.region), *request.sam_arguments]
    if run_sam(arguments, cwd=str(folder)):
        raise Failure(f"sam deploy failed in {aws.region}, and says why above. It is safe to run install again.")


def _finish(aws: Aws, name: str, say: Say) -> list[Finding]:
    stack = find_macro_stack(aws, name)
    if stack is None or stack.outputs.get("Version") != VERSION:
        say(f"The change set was not executed in {aws.region}.")
        return []
    say(f"{stack.outputs['MacroName']} {VERSION} is in {_place(aws)}. Check it with `count-macro doctor`.")
    try:
        set_protection(aws, stack, True)
    except AwsError as error:
        cause = f"The macro is installed, but nothing keeps its stack from being deleted. {error.message}"
        return [Finding(f"<stack {name}>", cause, "Run install again once that call is allowed.", severity="warning")]
    return []


def _delete(aws: Aws, stack: MacroStack) -> None:
    set_protection(aws, stack, False)
    try:
        aws.call("cloudformation", "delete_stack", StackName=stack.id)
    except AwsError:
        set_protection(aws, stack._replace(is_protected=False), stack.is_protected)
        raise
    left = find_macro_stack(aws, stack.id)
    while left and left.status == "DELETE_IN_PROGRESS":
        time.sleep(_POLL_SECONDS)
        left = find_macro_stack(aws, stack.id)
    if left:
        raise Failure(f"The stack in {aws.region} is {left.status}. Its events in CloudFormation say why.")
