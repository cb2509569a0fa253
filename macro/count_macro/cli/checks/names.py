"""Finds copies that would get the same physical name, so that all but the first would fail to be created."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from ...engine.diagnostics import Fault, Path, shorten
from ...engine.parameters import is_ssm
from ...engine.values import Json
from ...files.errors import Finding, InputError
from ...resolution.resolver import TRUE, Resolver
from ...resolution.trees import section
from ..inputs import Expanded

RULE = "shared-name"
# A name, then the properties that give its scope, where the schema does not tell. Nothing: names may repeat.
_NAMES: dict[str, tuple[str, ...]] = {
    "AWS::CodeBuild::Project": ("Name",),
    "AWS::EC2::LaunchTemplate": ("LaunchTemplateName",),
    "AWS::EC2::SecurityGroup": ("GroupName", "VpcId"),
    "AWS::ECS::Service": ("ServiceName", "Cluster"),
    "AWS::ElasticLoadBalancingV2::LoadBalancer": ("Name",),
    "AWS::ElasticLoadBalancingV2::TargetGroup": ("Name",),
    "AWS::Events::Rule": ("Name", "EventBusName"),
    "AWS::IAM::ManagedPolicy": ("ManagedPolicyName",),
    "AWS::Lambda::LayerVersion": (),
    "AWS::Route53::HostedZone": (),
    "AWS::Route53::RecordSet": ("Name", "Type", "SetIdentifier", "HostedZoneId", "HostedZoneName"),
    "AWS::SecretsManager::Secret": ("Name",),
    "AWS::Serverless::Function": ("FunctionName",),
    "AWS::Serverless::SimpleTable": ("TableName",),
    "AWS::Serverless::StateMachine": ("Name",),
}
_SCOPE_ENDINGS = ("Id", "Identifier", "Arn", "ARN", "Name", "Scope", "Namespace")


def shared_names(expanded: Expanded, region: str) -> Iterator[Finding]:
    document, _, expansion = expanded
    resolver = Resolver(expansion.template, _known_values(expanded).get, ())
    groups: dict[tuple[Path, str], list[str]] = defaultdict(list)
    for (kind, name), origin in expansion.origins.items():
        entry = section(section(expansion.template, kind), name)
        holder = "Export" if kind == "Outputs" else "Properties"
        fields = ("Name",) if kind == "Outputs" else _naming_fields(str(entry.get("Type")), region)
        with suppress(Fault, RecursionError):  # cfn-lint reports a name or condition that cannot be resolved.
            values = [resolver.value(section(entry, holder).get(field)) for field in fields]
            # Copies under different conditions meet only if both conditions hold.
            condition = entry.get("Condition")
            condition = None if resolver.condition(str(condition)) == TRUE else condition
            if values and values[0] is not None:
                identity = repr((entry.get("Type"), values, condition))
                groups[(kind, origin.loop, holder, fields[0]), identity].append(name)
    for path, names in {path: names for (path, _), names in reversed(groups.items()) if len(names) > 1}.items():
        cause = f"{len(names)} copies would have the same {path[-1]}: {shorten(', '.join(names), 120)}."
        fix = "Put the loop's variable in it, as in name-${Each}, or leave the name to CloudFormation."
        yield document.finding(expansion.source_path((path[0], names[0], *path[2:])), cause, fix, rule=RULE)


def _known_values(expanded: Expanded) -> dict[str, Json]:
    """The values that need no call to AWS."""
    document, values, expansion = expanded
    plain = (name for name, declaration in document.section("Parameters").items() if not is_ssm(declaration))
    known = {}
    for name in plain:
        with suppress(InputError):
            known[name] = values.get(name)
    return known | expansion.values_used


@cache
def _naming_fields(resource_type: str, region: str) -> tuple[str, ...]:
    """The property that names such a resource, then those within which the name must be unique."""
    from cfnlint.schema import PROVIDER_SCHEMA_MANAGER, ResourceNotFoundError

    if resource_type in _NAMES:
        return _NAMES[resource_type]
    try:
        schema = PROVIDER_SCHEMA_MANAGER.get_resource_schema(region, resource_type).schema
    except ResourceNotFoundError:
        return ()
    identifier, fixed, generated = (
        [pointer.removeprefix("/properties/") for pointer in schema.get(key, ())]
        for key in ("primaryIdentifier", "createOnlyProperties", "readOnlyProperties")
    )
    own_names = (f"{resource_type.rpartition('::')[2]}Name", "Name")
    if identifier and not any(field in generated or "/" in field for field in identifier):
        names = [field for field in identifier if field in own_names] or identifier[-1:]
        return (names[0], *(field for field in identifier if field != names[0]))
    name = next((field for field in own_names if field in fixed), None)
    return (name, *(field for field in fixed if field != name and field.endswith(_SCOPE_ENDINGS))) if name else ()
