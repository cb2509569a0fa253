"""What a comparison must know of SAM's transform. SAM resources are compared as written, not as translated."""

import re
from collections.abc import Collection
from typing import NamedTuple

from ..engine.values import Json, encode, is_record

TRANSFORM = "AWS::Serverless-2016-10-31"
_PREFIX = "AWS::Serverless::"


class Translation(NamedTuple):
    """The type that a SAM resource becomes, and the names that its properties get there.

    `settings` are the properties that only tune the other resources that SAM makes from it.
    """

    type: str
    renamed: dict[str, str]
    settings: tuple[str, ...] = ()


_API = {"DefinitionBody": "Body", "DefinitionUri": "BodyS3Location"}
_CODE = dict.fromkeys(("CodeUri", "InlineCode", "ImageUri"), "Code")
TRANSLATIONS = {
    f"{_PREFIX}Function": Translation(
        "AWS::Lambda::Function",
        _CODE | {"Policies": "Role", "Tracing": "TracingConfig", "DeadLetterQueue": "DeadLetterConfig"},
        ("AssumeRolePolicyDocument", "PermissionsBoundary"),
    ),
    f"{_PREFIX}SimpleTable": Translation("AWS::DynamoDB::Table", {"PrimaryKey": "KeySchema"}),
    f"{_PREFIX}StateMachine": Translation(
        "AWS::StepFunctions::StateMachine",
        {"Name": "StateMachineName", "Type": "StateMachineType", "DefinitionUri": "Definition", "Policies": "RoleArn"},
        ("Logging", "PermissionsBoundary", "Tracing"),
    ),
    f"{_PREFIX}LayerVersion": Translation("AWS::Lambda::LayerVersion", {"ContentUri": "Content"}),
    f"{_PREFIX}Api": Translation(
        "AWS::ApiGateway::RestApi", _API, ("AccessLogSetting", "MethodSettings", "TracingEnabled", "Variables")
    ),
    f"{_PREFIX}HttpApi": Translation(
        "AWS::ApiGatewayV2::Api", _API, ("AccessLogSettings", "DefaultRouteSettings", "RouteSettings", "StageVariables")
    ),
    f"{_PREFIX}Application": Translation("AWS::CloudFormation::Stack", {"Location": "TemplateURL"}),
}
_MAIN_TYPES = {translation.type for translation in TRANSLATIONS.values()}
_IMPLICIT = re.compile(r"Serverless(RestApi|HttpApi|DeploymentApplication)|CodeDeployServiceRole$")
_EVENT_SOURCES = ("AWS::S3::Bucket", "AWS::Cognito::UserPool")
_EVENT_SETTINGS = (
    *("BatchSize", "Description", "Enabled", "FilterCriteria", "FilterPolicy", "FunctionResponseTypes", "Input"),
    *("MaximumBatchingWindowInSeconds", "MaximumRetryAttempts", "ParallelizationFactor", "Pattern", "ScalingConfig"),
    *("Schedule", "ScheduleExpression", "State"),
)


def is_serverless(kind: object) -> bool:
    return str(kind).startswith(_PREFIX)


def deployed_type(kind: str) -> str:
    return TRANSLATIONS[kind].type if kind in TRANSLATIONS else kind


def updates_in_place(kind: str, steps: tuple[str, ...], is_new: bool) -> bool:
    """Whether a change at this path leaves standing all that SAM has made beside the main resource."""
    match steps:
        case ("Events",) | ("Events", _):
            return is_new
        case ("Events", _, "Properties", setting, *_):
            return setting in _EVENT_SETTINGS
    return steps[0] in TRANSLATIONS[kind].settings


def with_globals(resource: dict[str, Json], shared: dict[str, Json]) -> dict[str, Json]:
    kind = str(resource.get("Type"))
    defaults = shared.get(kind.removeprefix(_PREFIX)) if is_serverless(kind) else None
    return {**resource, "Properties": _merged(defaults, resource.get("Properties") or {})} if defaults else resource


def _merged(shared: Json, own: Json) -> Json:
    if is_record(shared) and is_record(own):
        return {**shared, **{key: _merged(shared.get(key), value) for key, value in own.items()}}
    return shared + own if isinstance(shared, list) and isinstance(own, list) else own


def untranslate(processed: dict[str, Json], written: dict[str, Json], new: dict[str, Json]) -> dict[str, Json]:
    """A stack's resources, with SAM's put back as they were `written`, unless `new` has them as plain resources.

    What SAM made for a resource that stays goes; what it made for the others is kept, so that it shows as removed.
    """
    owners = {name for name, body in written.items() if _makes_resources(body)}
    staying = {name for name in owners if _makes_resources(new.get(name))}
    undone = staying | (owners - new.keys())
    still_sam = any(map(_makes_resources, new.values()))
    restored = {}
    for name, body in processed.items():
        owner = name if name in written else _owner(name, body, written)
        if owner in undone:
            restored[owner] = written[owner]
        if name in new and name not in written:
            restored[name] = body
        elif owner in staying or name in undone or (owner is None and still_sam and _IMPLICIT.match(name)):
            continue
        elif name in written and name not in owners and _is_rewritten(written[name], undone):
            restored[name] = written[name]
        else:
            restored[name] = body
    return restored


def _type(body: Json) -> str:
    return str(body.get("Type")) if isinstance(body, dict) else ""


def _makes_resources(body: Json) -> bool:
    return is_serverless(_type(body)) or (isinstance(body, dict) and "Connectors" in body)


def _is_rewritten(body: Json, owners: Collection[str]) -> bool:
    """SAM adds triggers to event sources, and rewrites references such as `Function.Alias`."""
    text = encode(body)
    return bool(owners) and (_type(body) in _EVENT_SOURCES or any(name in text for name in owners))


def _owner(name: str, body: Json, written: dict[str, Json]) -> str | None:
    """SAM names what it makes after the resource that it is for; a layer gets a hash."""
    if _type(body) == "AWS::Lambda::LayerVersion":
        return name[:-10] if name[:-10] in written else None
    if _type(body) in _MAIN_TYPES:
        return None
    for end in range(len(name) - 1, 0, -1):
        if _makes_resources(written.get(name[:end])) and not name[end].isdigit():
            return name[:end]
    return None
