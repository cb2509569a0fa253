"""One side of a comparison: the resources and outputs that a template gives with its parameter values."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..engine.diagnostics import Fault, Path
from ..engine.transforms import Origin, transform_names
from ..engine.values import Json, is_record
from ..resolution.resolver import FALSE, TRUE, Lookup, Resolver
from ..resolution.trees import section
from . import serverless
from .extensions import unroll

Origins = Mapping[tuple[str, str], Origin]
LANGUAGE_EXTENSIONS = "AWS::LanguageExtensions"


class Unresolved(Exception):
    """A fault, with its place in the expanded template."""

    def __init__(self, path: Path, fault: Fault) -> None:
        self.path, self.fault = path, fault


@dataclass(frozen=True)
class Entry:
    """A resource or an output. `present` is `TRUE` or a symbol; `secret` says that it uses a NoEcho value."""

    type: str
    properties: Json
    attributes: dict[str, Json]
    present: Json
    secret: bool
    origin: Origin | None


@dataclass
class Version:
    """`switched_off` holds the resources whose condition is false; `transforms` those that cannot be applied here."""

    transforms: list[str]
    assumed: set[str]
    resources: dict[str, Entry] = field(default_factory=dict)
    outputs: dict[str, Entry] = field(default_factory=dict)
    switched_off: dict[str, Entry] = field(default_factory=dict)


def other_transforms(template: Json) -> list[str]:
    return [name for name in transform_names(template) if name not in (serverless.TRANSFORM, LANGUAGE_EXTENSIONS)]


def unrolled(template: Json, lookup: Lookup, secrets: Collection[str]) -> dict[str, Json]:
    resolver, result = Resolver(template, lookup, secrets), dict(template)
    for name in ("Conditions", "Resources", "Outputs"):
        result[name] = {}
        for key, body in section(template, name).items():
            with _at(name, key):
                result[name] |= unroll({key: body}, resolver, {})
        resolver.conditions = result["Conditions"]
    return result


def resolve(template: Json, lookup: Lookup, origins: Origins, secrets: Collection[str] = ()) -> Version:
    """Takes a template that the macro has expanded. Raises `Unresolved` if its resources cannot be told."""
    template = unrolled(template, lookup, secrets)
    if not template["Resources"]:
        raise Unresolved(("Resources",), Fault("The template has no Resources.", "Give a CloudFormation template."))
    resolver = Resolver(template, lookup, secrets)
    version = Version(other_transforms(template), resolver.assumed)
    for name, body in template["Resources"].items():
        if name == "Fn::Transform":
            body = {"Type": name, "Properties": {name: body}}
        elif not isinstance(body, dict) or not ("Fn::Transform" in body or isinstance(body.get("Type"), str)):
            fault = Fault(f"Resources.{name} has no Type.", "Write it as a mapping with Type and Properties.")
            raise Unresolved(("Resources", name), fault)
        body = serverless.with_globals(body, section(template, "Globals"))
        with _at("Resources", name):
            entry = _entry(body, resolver, origins.get(("Resources", name)))
        (version.switched_off if entry.present == FALSE else version.resources)[name] = entry
    for name, body in template["Outputs"].items():
        with _at("Outputs", name):
            entry = _entry(body if is_record(body) else {"Value": body}, resolver, None)
        if entry.present != FALSE:
            version.outputs[name] = entry
    return version


@contextmanager
def _at(*path: str) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise Unresolved(path, fault) from None
    except RecursionError:
        raise Unresolved(path, Fault("The conditions depend on each other too deeply.", "Shorten the chain.")) from None


def _entry(body: dict[str, Json], resolver: Resolver, origin: Origin | None) -> Entry:
    secret_reads = resolver.secret_reads
    fields = {
        str(key): resolver.value({key: value} if key == "Fn::Transform" else value) for key, value in body.items()
    }
    condition, kind, properties = (fields.pop(key, None) for key in ("Condition", "Type", "Properties"))
    if isinstance(metadata := fields.get("Metadata"), dict):
        metadata.pop("SamResourceId", None)  # The SAM CLI adds it to every resource that it deploys.
    if depends_on := fields.get("DependsOn"):
        fields["DependsOn"] = sorted(depends_on if isinstance(depends_on, list) else [depends_on], key=str)
    attributes = {key: value for key, value in fields.items() if value not in (None, {}, [])}
    present = TRUE if condition is None else resolver.condition(str(condition))
    return Entry(str(kind), properties or {}, attributes, present, resolver.secret_reads > secret_reads, origin)
