"""Keeps the local paths in a template right when it is written to another folder."""

import os
import re
from collections.abc import Callable
from pathlib import Path, PureWindowsPath

from ..engine.values import Json, function_name

_RESOLVER_FILES = ("RequestMappingTemplateS3Location", "ResponseMappingTemplateS3Location", "CodeS3Location")
# The properties that `sam build`, `sam package` and `aws cloudformation package` take as local paths.
_PROPERTIES = {
    "AWS::ApiGateway::RestApi": ("BodyS3Location",),
    "AWS::ApiGatewayV2::Api": ("BodyS3Location",),
    "AWS::AppSync::FunctionConfiguration": _RESOLVER_FILES,
    "AWS::AppSync::GraphQLSchema": ("DefinitionS3Location",),
    "AWS::AppSync::Resolver": _RESOLVER_FILES,
    "AWS::CloudFormation::ModuleVersion": ("ModulePackage",),
    "AWS::CloudFormation::ResourceVersion": ("SchemaHandlerPackage",),
    "AWS::CloudFormation::Stack": ("TemplateURL",),
    "AWS::CloudFormation::StackSet": ("TemplateURL",),
    "AWS::CodeCommit::Repository": ("Code.S3",),
    "AWS::ElasticBeanstalk::ApplicationVersion": ("SourceBundle",),
    "AWS::Glue::Job": ("Command.ScriptLocation",),
    "AWS::Lambda::Function": ("Code",),
    "AWS::Lambda::LayerVersion": ("Content",),
    "AWS::Serverless::Api": ("DefinitionUri",),
    "AWS::Serverless::Application": ("Location",),
    "AWS::Serverless::Function": ("CodeUri",),
    "AWS::Serverless::GraphQLApi": ("SchemaUri", "Functions.*.CodeUri", "Resolvers.*.*.CodeUri"),
    "AWS::Serverless::HttpApi": ("DefinitionUri",),
    "AWS::Serverless::LayerVersion": ("ContentUri",),
    "AWS::Serverless::StateMachine": ("DefinitionUri",),
    "AWS::Serverless::WebFunction": ("CodeUri",),
    "AWS::StepFunctions::StateMachine": ("DefinitionS3Location",),
}
_METADATA = ("DockerContext", "ContextPath", "ProjectRootDirectory", "WorkingDirectory", "aws:asset:path")
_ELSEWHERE = (
    "Globals.Function.CodeUri",
    "Globals.Api.DefinitionUri",
    "Metadata.AWS::ServerlessRepo::Application.LicenseUrl",
    "Metadata.AWS::ServerlessRepo::Application.ReadmeUrl",
)
_NOT_RELATIVE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://|arn:|\$\{|\{\{|[/\\]")


def relocate(template: Json, old_folder: str, new_folder: str) -> Json:
    """The template as it must read in `new_folder`. The input is not changed."""
    old, new = os.path.realpath(old_folder), os.path.realpath(new_folder)
    if old == new:
        return template
    mover = _Mover(old, new, "CodeUri" in _mapping_at(template, "Globals", "Function"))
    for path in _ELSEWHERE:
        template = _changed(template, path, mover.path)
    return mover.includes(_changed(template, "Resources.*", mover.resource))


class _Mover:
    def __init__(self, old: str, new: str, has_global_code: bool) -> None:
        self._old, self._new, self._has_global_code = old, new, has_global_code

    def path(self, value: Json) -> Json:
        function = function_name(value)
        argument = value[function] if function else None
        if function == "Fn::If" and isinstance(argument, list):
            return {function: [*argument[:1], *map(self.path, argument[1:])]}
        if function == "Fn::Sub" and argument and isinstance(argument, list):
            return {function: [self.path(argument[0]), *argument[1:]]}
        if function == "Fn::Sub":
            return {function: self.path(argument)}
        if not isinstance(value, str) or not value or _NOT_RELATIVE.match(value) or PureWindowsPath(value).drive:
            return value
        target = os.path.join(self._old, value)
        try:
            return Path(os.path.relpath(target, self._new)).as_posix()
        except ValueError:  # The folders are on different Windows drives.
            return target

    def resource(self, resource: Json) -> Json:
        if isinstance(resource, list) and len(resource) == 3:  # Fn::ForEach
            return [*resource[:2], _changed(resource[2], "*", self.resource)]
        kind, properties = _mapping_at(resource).get("Type"), _mapping_at(resource, "Properties")
        has_code = self._has_global_code or properties.keys() & {"CodeUri", "InlineCode", "ImageUri"}
        if kind == "AWS::Serverless::Function" and not has_code and properties.get("PackageType") != "Image":
            resource = {**resource, "Properties": {**properties, "CodeUri": "."}}  # SAM's default is this folder.
        for path in (
            *(f"Properties.{p}" for p in _PROPERTIES.get(str(kind), ())),
            *(f"Metadata.{m}" for m in _METADATA),
        ):
            resource = _changed(resource, path, self.path)
        for path in ("Properties.ImageUri", "Properties.Code.ImageUri"):
            resource = _changed(resource, path, self._image)
        return resource

    def includes(self, node: Json) -> Json:
        if isinstance(node, list):
            return [self.includes(item) for item in node]
        if not isinstance(node, dict):
            return node
        if node.get("Name") == "AWS::Include":
            return _changed(node, "Parameters.Location", self.path)
        return {key: self.includes(value) for key, value in node.items()}

    def _image(self, value: Json) -> Json:
        """An image is a path only if it names an archive."""
        return self.path(value) if isinstance(value, str) and os.path.isfile(os.path.join(self._old, value)) else value


def _mapping_at(node: Json, *keys: str) -> dict[str, Json]:
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return node if isinstance(node, dict) else {}


def _changed(node: Json, path: str, change: Callable[[Json], Json]) -> Json:
    """Applies `change` at a dotted path, in which `*` is any key."""
    if not path:
        return change(node)
    if not isinstance(node, dict):
        return node
    step, _, rest = path.partition(".")
    return {key: _changed(value, rest, change) if step in (key, "*") else value for key, value in node.items()}
