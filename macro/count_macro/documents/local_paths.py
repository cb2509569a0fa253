"""Where a template names the local files that `sam build`, `sam package` and `aws cloudformation package` take."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PureWindowsPath
from urllib.parse import unquote

from ..core.diagnostics import Path
from ..core.templates import INCLUDE, section, walk
from ..core.values import Json, function_name

_RESOLVER_FILES = ("RequestMappingTemplateS3Location", "ResponseMappingTemplateS3Location", "CodeS3Location")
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
_IMAGES = ("Properties.ImageUri", "Properties.Code.ImageUri")


def local_paths(entry: Json) -> Iterator[tuple[Path, str]]:
    """Each relative path in a resource, with its place there. `AWS::Include` is left to `shared_paths`."""
    return _relative(entry, _patterns(entry))


def images(entry: Json) -> Iterator[tuple[Path, str]]:
    """Like `local_paths`, for what is a path only if such a file exists, and otherwise the name of an image."""
    return _relative(entry, _IMAGES)


def shared_paths(template: Json) -> Iterator[tuple[Path, str]]:
    """The relative paths in `Globals`, in the template's `Metadata` and in every `AWS::Include`."""
    yield from _relative(template, _ELSEWHERE)
    for path, node in walk(template):
        if isinstance(node, dict) and node.get("Name") == INCLUDE:
            yield from ((path + steps, text) for steps, text in _relative(node, ["Parameters.Location"]))


def computed_paths(template: Json) -> Iterator[tuple[Path, Json]]:
    """Each function, such as a `Ref`, that stands where a local path may, with its place in the template."""
    found = list(_matching(template, _ELSEWHERE))
    for name, entry in section(template, "Resources").items():
        found += [(("Resources", name, *path), value) for path, value in _matching(entry, _patterns(entry))]
    return ((path, value) for path, value in found if function_name(value))


def without_file_scheme(location: str) -> str:
    """The path in a `file://` URL. Any other location stays as it is."""
    return unquote(location.removeprefix("file://")) if location.startswith("file://") else location


def _patterns(entry: Json) -> list[str]:
    kind = str(entry.get("Type")) if isinstance(entry, dict) else ""
    return [f"Properties.{name}" for name in _PROPERTIES.get(kind, ())] + [f"Metadata.{name}" for name in _METADATA]


def _relative(node: Json, patterns: Iterable[str]) -> Iterator[tuple[Path, str]]:
    for path, value in _matching(node, patterns):
        yield from _texts(path, value)


def _matching(node: Json, patterns: Iterable[str]) -> Iterator[tuple[Path, Json]]:
    """A pattern is a dotted path, in which `*` is any key."""
    for pattern in patterns:
        found: list[tuple[Path, Json]] = [((), node)]
        for step in pattern.split("."):
            mappings = ((path, part) for path, part in found if isinstance(part, dict))
            found = [((*path, key), part[key]) for path, part in mappings for key in part if step in (key, "*")]
        yield from found


def _texts(path: Path, value: Json) -> Iterator[tuple[Path, str]]:
    """Looks into the branches of `Fn::If` and the text of `Fn::Sub`."""
    function = function_name(value)
    argument = value[function] if function else None
    if function == "Fn::If" and isinstance(argument, list):
        for index, branch in enumerate(argument[1:], 1):
            yield from _texts((*path, function, index), branch)
    elif function == "Fn::Sub" and argument and isinstance(argument, list):
        yield from _texts((*path, function, 0), argument[0])
    elif function == "Fn::Sub":
        yield from _texts((*path, function), argument)
    elif isinstance(value, str) and value and not (_NOT_RELATIVE.match(value) or PureWindowsPath(value).drive):
        yield path, value
