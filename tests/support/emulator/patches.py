"""Teaches moto's CloudFormation transforms, and mends the faults that would hide their effect.

These are moto's internals, which is why its version is pinned. moto's own `template` attribute always holds the
processed template; `bodies` holds the text of both stages.
"""

import json
from collections.abc import Callable
from functools import partialmethod
from typing import Any

import pytest
from moto.apigateway.models import RestAPI, apigateway_backends
from moto.awslambda.models import LambdaFunction
from moto.cloudformation import models, parsing, responses, utils
from moto.cloudformation.exceptions import ValidationError
from moto.core.responses import ActionResult

from tests.support.emulator import runtime
from tests.support.emulator.transforms import TransformError, Transforms, parse, with_defaults

NO_RESOURCES = '{"Resources": {}}'


def install(patch: pytest.MonkeyPatch) -> None:
    for cached in (parsing.get_model_list, parsing.get_model_map, parsing.get_name_type_map):
        cached.cache_clear()
    for owner, wrappers in (
        (
            models.CloudFormationBackend,
            [create_stack, update_stack, create_change_set, execute_change_set, delete_stack],
        ),
        (parsing.ResourceMap, [update]),
    ):
        for wrapper in wrappers:
            patch.setattr(owner, wrapper.__name__, partialmethod(wrapper, getattr(owner, wrapper.__name__)))
    patch.setattr(responses.CloudFormationResponse, "get_template", get_template)
    patch.setattr(responses.CloudFormationResponse, "update_termination_protection", protect, raising=False)
    patch.setattr(RestAPI, "create_from_cloudformation_json", create_rest_api)
    patch.setattr(LambdaFunction, "_invoke_lambda", invoke_function)
    patch.setattr(models.Stack, "parameter_list", property(parameter_list))
    patch.setattr(models.Stack, "stack_parameters", property(lambda stack: stack.parameters))
    patch.setattr(models.Stack, "stack_resources", property(lambda stack: [*filter(None, stack.resource_map.values())]))
    patch.setattr(models.Stack, "get_cfn_attribute", nested_output, raising=False)
    for module in (models, responses):
        patch.setattr(module, "get_stack_from_s3_url", read_template_url)


def process(backend: Any, body: str, given: dict) -> tuple[str, dict[str, str], dict[str, str]]:
    """Returns the processed template as JSON, the value of every parameter, and the text of both stages."""
    source = parse(body)
    parameters = with_defaults(source, given)
    result = Transforms(backend.account_id, backend.region_name).apply(source, parameters)
    processed = json.dumps(result, ensure_ascii=False)
    return processed, parameters, {"Original": body, "Processed": body if result == source else processed}


def process_or_refuse(backend: Any, body: str, given: dict) -> tuple[str, dict[str, str], dict[str, str]]:
    try:
        return process(backend, body, given)
    except TransformError as error:
        raise ValidationError(message=str(error)) from error


def create_stack(backend: Any, original: Callable, name: str, template: str, parameters: dict, **options: Any) -> Any:
    processed, parameters, bodies = process_or_refuse(backend, template, parameters)
    stack = original(backend, name, processed, parameters, **options)
    stack.bodies = bodies
    return stack


def update_stack(backend: Any, original: Callable, name: str, template: str, parameters: list, **options: Any) -> Any:
    given = backend._resolve_update_parameters(backend.get_stack(name), parameters)
    processed, values, bodies = process_or_refuse(backend, template, given)
    stack = original(backend, name, processed, parameters=responses.transform_parameters(values), **options)
    stack.bodies = bodies
    return stack


def create_change_set(backend: Any, original: Callable, template: str, parameters: dict, **options: Any) -> Any:
    try:
        processed, parameters, bodies = process(backend, template, parameters)
        reason = None
    except TransformError as error:
        processed, bodies, reason = NO_RESOURCES, {"Original": template}, str(error)
    change_set_id, stack_id = original(backend, template=processed, parameters=parameters, **options)
    change_set = backend.change_sets[change_set_id]
    change_set.bodies = bodies
    if reason:
        change_set.status, change_set.execution_status = "FAILED", "UNAVAILABLE"
        change_set.status_reason, change_set.changes = reason, []
    return change_set_id, stack_id


def execute_change_set(backend: Any, original: Callable, change_set_name: str, stack_name: str | None = None) -> None:
    """moto forgets a change set's parameters and outputs, and would execute a failed one."""
    change_set = backend.describe_change_set(change_set_name)
    if change_set.execution_status != "AVAILABLE":
        raise ValidationError(message=f"ChangeSet [{change_set_name}] cannot be executed in its current status")
    original(backend, change_set_name, stack_name)
    stack = change_set.stack
    stack.bodies, stack.parameters = change_set.bodies, change_set.parameters
    stack.template_dict = change_set.template_dict
    stack.output_map = stack._create_output_map()


def protect(response: Any) -> ActionResult:
    stack = response.cloudformation_backend.get_stack(response._get_param("StackName"))
    stack.enable_termination_protection = response._get_param("EnableTerminationProtection")
    return ActionResult({"StackId": stack.stack_id})


def delete_stack(backend: Any, original: Callable, name: str) -> None:
    stack = backend.stacks.get(name)  # moto turns a name into an ID, and comes here again.
    if stack and stack.enable_termination_protection:
        raise ValidationError(message=f"Stack [{stack.name}] cannot be deleted while TerminationProtection is enabled")
    original(backend, name)


def invoke_function(function: Any, event: Any) -> tuple[str, bool, str]:
    """moto would start Docker. Returns the reply, whether the function crashed, and the log."""
    reply, log = runtime.invoke(function, event)
    return json.dumps(reply), not isinstance(reply, dict) or "errorType" in reply, log


def update(resources: Any, original: Callable, template: dict, parameters: dict | None = None) -> None:
    """moto keeps removed resources cached, and overlooks a condition that changes.

    It also loses a resource whose Metadata changes, as the SAM CLI's `SamResourceId` does.
    """
    for name, old in resources._resource_json_map.items():
        if metadata := template["Resources"].get(name, {}).get("Metadata"):
            old["Metadata"] = metadata
    removed = set(resources) - set(template["Resources"])
    original(resources, template, parameters)
    for name in removed:
        resources._parsed_resources.pop(name, None)
    for name, resource in template["Resources"].items():
        if "Condition" not in resource or resources.lazy_condition_map[resource["Condition"]]:
            resources.get(name)  # Looking a resource up creates it.
        elif existing := resources._parsed_resources.pop(name, None):
            resources._delete_resource(existing, resource)


def create_rest_api(name: str, resource: dict, account: str, region: str, **_: Any) -> RestAPI:
    """moto needs a Name and ignores the Body, where SAM puts the routes. It reads that only as OpenAPI 3."""
    backend, properties = apigateway_backends[account][region], resource["Properties"]
    api = backend.create_rest_api(name=properties.get("Name", name), description=properties.get("Description", ""))
    if "Body" in properties:
        backend.put_rest_api(api.id, {"paths": properties["Body"]["paths"]}, fail_on_warnings=False)
    return api


def get_template(response: Any) -> ActionResult:
    backend = response.cloudformation_backend
    if change_set := response._get_param("ChangeSetName"):
        owner = backend.describe_change_set(change_set)
    else:
        owner = backend.get_stack(response._get_param("StackName"))
    bodies = getattr(owner, "bodies", {})
    body = bodies.get(response._get_param("TemplateStage", "Processed"), "")
    return ActionResult({"TemplateBody": as_returned(body), "StagesAvailable": list(bodies)})


def as_returned(text: str) -> str:
    """CloudFormation returns `?` for each character outside ASCII."""
    return text.encode("ascii", "replace").decode()


def parameter_list(stack: Any) -> list[dict[str, str]]:
    """As DescribeStacks gives them: text, masked for NoEcho, and with the resolved value of an SSM key."""
    described = []
    for name, declaration in stack.template_dict.get("Parameters", {}).items():
        secret = str(declaration.get("NoEcho")).lower() == "true"
        entry = {"ParameterKey": name, "ParameterValue": "****" if secret else as_returned(stack.parameters[name])}
        if declaration["Type"].startswith("AWS::SSM::Parameter::Value") and not secret:
            value = stack.resource_map.resolved_parameters[name]
            entry["ResolvedValue"] = value if isinstance(value, str) else ",".join(value)
        described.append(entry)
    return described


def nested_output(stack: Any, attribute: str) -> str:
    return stack.output_map[attribute.removeprefix("Outputs.")].value


def read_template_url(url: str, account_id: str, partition: str) -> str:
    """moto takes "127" for the bucket of a loopback URL, but knows the name localhost."""
    return utils.get_stack_from_s3_url(url.replace("127.0.0.1", "localhost"), account_id, partition)
