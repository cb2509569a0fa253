"""What a parent gives each of its nested stacks: where the template lies, and the values of its parameters."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ...core.parameters import PSEUDO, is_ssm
from ...core.placeholders import sub_names
from ...core.templates import section, transform_names
from ...core.values import Json, is_record
from ...documents.document import Document
from ...inputs.folders import Folder, Mapped, as_written
from ...inputs.loader import Expanded
from ...inputs.parameters import Stored, default_text
from ...reporting.findings import Finding
from ...reporting.secrets import secret_parameters
from ..aws_transforms import LANGUAGE_EXTENSIONS, Unresolved, at, unrolled
from ..resolver import FALSE, Resolver
from ..schemas import NESTED_STACK
from ..serverless import APPLICATION
from ..symbols import Symbol, joined, parts_of, unknown
from .parts import Part, Unread


class Call(NamedTuple):
    """What a parent gives a nested stack, resolved. `secrets` names the parameters that it makes from NoEcho values."""

    parent: Part
    logical_id: str
    url: Json
    parameters: dict[str, Json] | None
    secrets: frozenset[str]
    written_url: Json = None
    mapped: Mapped | None = None  # Where [folders] says that the template lies.

    @property
    def name(self) -> str:
        return self.parent.full_name(self.logical_id)

    def finding(self, cause: str, fix: str) -> Finding:
        return self.parent.finding(("Resources", self.logical_id, "Properties", "TemplateURL"), cause, fix)

    def arguments(self, child: Document) -> dict[str, str | Symbol]:
        """The text or symbol for each parameter that the child declares and that is passed."""
        if self.parameters is None:
            raise Unread("its Parameters are not known as a whole", is_secret=bool(secret_parameters(child.tree)))
        arguments: dict[str, str | Symbol] = {}
        for name, declaration in child.section("Parameters").items():
            value = self.parameters.get(name)
            if isinstance(value, list):
                with_commas = [piece for item in value for piece in (",", item)]
                arguments[name] = joined(with_commas[1:])
            elif isinstance(value, Symbol) and value.optional:  # The Default may apply.
                arguments[name] = replace(unknown(value, default_text(declaration)), optional=True)
            elif value is not None:
                arguments[name] = joined([value])
        return arguments


def call_of(parent: Part, logical_id: str, body: Json, resolver: Resolver) -> Call | None:
    """None for a resource that is no nested stack."""
    if not isinstance(body, dict) or body.get("Type") not in (NESTED_STACK, APPLICATION):
        return None
    properties = section(body, "Properties")
    written_url = properties.get(url_property(body))
    url = resolver.value(written_url)
    mapped = _mapped(parent, written_url, resolver)
    written = properties.get("Parameters")
    parameters = resolver.value(written) or {}
    if not isinstance(parameters, dict) or "Fn::Transform" in properties:
        return Call(parent, logical_id, url, None, frozenset(), written_url, mapped)
    secrets = set()
    for name in parameters:
        _, is_secret = resolver.watched(section(properties, "Parameters").get(name, written))
        if is_secret:
            secrets.add(name)
    return Call(parent, logical_id, url, parameters, frozenset(secrets), written_url, mapped)


def url_property(body: Json) -> str:
    """The property in which a nested stack names its template."""
    return "Location" if body["Type"] == APPLICATION else "TemplateURL"


def calls_in(part: Part) -> Iterator[Call]:
    resources, resolver = created_in(part)
    for name, body in resources.items():
        with suppress(Unresolved), at():
            if call := call_of(part, name, body, resolver):
                yield call


def created_in(part: Part) -> tuple[dict[str, Json], Resolver]:
    """The resources whose condition may hold, and a resolver for their values. Faults are left for others to find."""
    template = part.template
    resources = {}
    if LANGUAGE_EXTENSIONS in transform_names(template):
        with suppress(Unresolved):
            template = unrolled(template, part.lookup, part.secrets)
    resolver = Resolver(template, part.lookup, part.secrets, stack=part.name)
    for name, body in section(template, "Resources").items():
        with suppress(Unresolved), at():
            if is_record(body) and ("Condition" not in body or resolver.condition(str(body["Condition"])) != FALSE):
                resources[name] = body
    return resources, resolver


def _mapped(parent: Part, url: Json, resolver: Resolver) -> Mapped | None:
    """The entry of [folders] with which a URL starts: as it is written, or else as both are computed."""
    if not parent.expanded or not parent.expanded.includes.folders:
        return None
    written = as_written(url, parent.expanded.includes.folders)
    rest = resolver.value(written.rest) if written else None
    if written and isinstance(rest, str):
        return Mapped(written.folder, rest)
    *start, end = parts_of(resolver.value(url))
    found = []
    for prefix, folder in parent.prefixes:
        parts = parts_of(prefix)
        *unknowns, text = parts if isinstance(parts[-1], str) else (*parts, "")
        if unknowns == start and isinstance(end, str) and end.startswith(text):
            found.append(Mapped(folder, end.removeprefix(text)))
    return min(found, key=lambda each: len(each.rest), default=None)


def folder_prefixes(expanded: Expanded, resolver: Resolver) -> Iterator[tuple[Json, Folder]]:
    """The value of each entry of [folders] whose placeholders are parameters of this template.

    A parent often hands such a prefix down under another name, or with more text after it.
    """
    names = {*expanded.document.section("Parameters"), *PSEUDO}
    for folder in expanded.includes.folders:
        with suppress(Unresolved), at():
            value = resolver.value({"Fn::Sub": folder.prefix}) if names.issuperset(sub_names(folder.prefix)) else ""
            if value:
                yield value, folder


def as_compared(declaration: Json, argument: str | Symbol) -> Json:
    """What a lookup gives for an argument. That of an SSM type is only the name of the value."""
    if not is_ssm(declaration):
        return argument
    return Stored(argument) if isinstance(argument, str) else unknown("ssm", argument)
