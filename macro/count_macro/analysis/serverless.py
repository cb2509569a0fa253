"""SAM's own translator, run offline. It is slow to import, so only a template that needs it does that."""

import json
import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, NamedTuple

from ..core.diagnostics import Path
from ..core.templates import is_sam, section
from ..core.values import Json, encode, function_name, is_record

APPLICATION = "AWS::Serverless::Application"

_MARK = "CountMacro::Source"
_HASH_LENGTH = 10


class Translation(NamedTuple):
    """A template of plain resources, with what is known of those that SAM made, by logical ID."""

    template: dict[str, Json]
    sources: Mapping[str, str] = {}  # The SAM resource from which each was made.
    stems: Mapping[str, str] = {}  # For each that SAM makes anew at every change, the name without its hash.


@dataclass(eq=False)
class Refused(Exception):
    """The translator's messages, each with the place that it is about."""

    messages: list[tuple[Path, str]]


def needs_sam(body: Json) -> bool:
    return is_sam(body) or (isinstance(body, dict) and "Connectors" in body)


def is_published_application(body: Json) -> bool:
    """Whether its template comes from the Serverless Application Repository, under a URL that is new each time."""
    location = section(section(body, "Properties"), "Location")
    return "ApplicationId" in location and body.get("Type") == APPLICATION


def translate(template: dict[str, Json], values: dict[str, Json], region: str) -> Translation:
    """A parameter that is not in `values` stays a `Ref`, whatever its Default. Raises `Refused`."""
    copy = json.loads(encode({**template, "Parameters": {}}))  # The translator writes into it, and copies share parts.
    written = section(template, "Resources")
    copy["Resources"].pop("Fn::Transform", None)
    _package(copy)
    result = _run(copy, values, region, written)
    resources = result["Resources"]
    sources = {}
    for name, body in resources.items():
        metadata = section(body, "Metadata")
        if source := metadata.pop(_MARK, None):
            sources[name], body["Metadata"] = source, metadata
        elif name not in written:
            owner = name.removesuffix("DeploymentGroup")
            sources[name] = owner if owner in written else "ServerlessDeploymentApplication"
        if is_published_application(written.get(name)):
            location = written[name]["Properties"]["Location"]
            parts = ["serverlessrepo:/", location["ApplicationId"], location.get("SemanticVersion")]
            body["Properties"]["TemplateURL"] = {"Fn::Join": ["/", parts]}
    if "Fn::Transform" in written:
        resources["Fn::Transform"] = written["Fn::Transform"]
    stems = {}
    for name in sources:
        unhashed = stem(name, resources[name])
        if unhashed and (unhashed == name or unhashed not in resources):
            stems[name] = unhashed
    return Translation(result | {"Parameters": section(template, "Parameters")}, sources, stems)


def stem(name: str, body: Json) -> str | None:
    """The name before any hash, if this could be one of the deployments and versions that SAM makes at each change."""
    match body:
        case {"Type": "AWS::ApiGateway::Deployment", "Properties": {"RestApiId": {"Ref": str(api)}}}:
            found = f"{api}Deployment"
        case {"Type": "AWS::Lambda::Version", "Properties": {"FunctionName": {"Ref": str(function)}}}:
            found = f"{function}Version"
        case {"Type": "AWS::Lambda::LayerVersion"}:
            found = name[:-_HASH_LENGTH]
        case {"Type": "AWS::StepFunctions::StateMachineVersion"}:
            found = name
        case _:
            return None
    return found if name.startswith(found) else None


def _package(template: dict[str, Json]) -> None:
    """Does in place what `sam package` and AWS would have done first, without reading a file or calling AWS."""
    shared = section(template, "Globals")
    for properties in filter(is_record, shared.values()):
        _upload(properties)
    for body in filter(is_sam, template["Resources"].values()):
        properties = body.get("Properties")
        if not isinstance(properties, dict):
            continue
        given = section(shared, "Function") | properties
        if body["Type"] == "AWS::Serverless::Function" and not given.keys() & {"CodeUri", "InlineCode", "ImageUri"}:
            properties["ImageUri" if given.get("PackageType") == "Image" else "CodeUri"] = "."
        _upload(properties)
        if is_published_application(body):
            properties["Location"] = "published"  # For an ApplicationId the translator would call AWS.
        if body["Type"].endswith("Api") and function_name(properties.get("DefinitionBody")) == "Fn::Transform":
            properties["DefinitionBody"] |= {"openapi": "3.0.1", "info": {}, "paths": {}}


def _upload(properties: dict[str, Json]) -> None:
    for key in ("CodeUri", "ContentUri", "DefinitionUri"):
        path = properties.get(key)
        if isinstance(path, str) and not path.startswith("s3://"):
            properties[key] = {"Bucket": "local", "Key": path or "."}


def _run(template: dict[str, Json], values: dict[str, Json], region: str, written: dict[str, Json]) -> Json:
    from samtranslator.model.exceptions import InvalidDocumentException
    from samtranslator.parser.parser import Parser
    from samtranslator.translator.translator import Translator

    def parse(**arguments: Any) -> None:
        Parser().parse(**arguments)
        for name, body in template["Resources"].items():  # By now the implicit APIs are among them.
            connectors = list(filter(is_record, section(body, "Connectors").values()))
            for each in [body, *connectors] if is_sam(body) else connectors:
                each["Metadata"] = section(each, "Metadata") | {_MARK: name}

    logging.getLogger("samtranslator").setLevel(logging.CRITICAL)  # It logs a traceback for what it then raises.
    parser: Any = SimpleNamespace(parse=parse)
    session = SimpleNamespace(region_name=region)  # A real one would read the user's AWS settings.
    try:
        result = Translator({}, parser, boto_session=session).translate(template, values, passthrough_metadata=True)
        return json.loads(encode(result))
    except InvalidDocumentException as error:
        raise Refused([(_place(cause.message, written), cause.message) for cause in error.causes]) from None
    except Exception as error:  # It takes the shape of much of its input on trust.
        message = getattr(error, "message", f"A value has the wrong shape ({type(error).__name__}).")
        raise Refused([(_place(message, written), message)]) from None


def _place(message: str, written: dict[str, Json]) -> Path:
    """The translator gives no path, but its message names the resource, and often an event and a property."""
    words = re.findall(r"\w+", message)
    names = re.findall(r"with id \[(\w+)\]", message)
    if not names or names[0] not in written:
        return ("Globals",) if "Globals" in words else ("Transform",)
    path: Path = ("Resources", names[0])
    properties = section(written[names[0]], "Properties")
    if len(names) > 1 and names[1] in section(properties, "Events"):
        path += ("Properties", "Events", names[1])
        properties = section(properties["Events"][names[1]], "Properties")
    named = [word for word in words if word in properties]
    return (*path, "Properties", named[0]) if named else path
