"""Follows a nested stack to its template, and expands that with the parameters that this copy of the stack passes."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path as FilePath
from typing import NamedTuple
from urllib.parse import unquote

from ..core.diagnostics import ExpansionError, Path, Unknown, shorten
from ..core.parameters import is_ssm
from ..core.templates import holds_key, rewrite, section, transform_names
from ..core.values import Json, is_record
from ..documents.document import Document
from ..documents.reader import STDIN, parse_document, read_template, read_text
from ..engine.expansion import Expansion, Origin, apply_macros
from ..inputs.loader import Expanded
from ..inputs.parameters import Stored, default_text
from ..reporting.findings import Finding, InputError
from ..reporting.secrets import secret_parameters
from .aws_transforms import Unresolved, at, source_path, unrolled
from .resolver import FALSE, Lookup, Resolver
from .schemas import NESTED_STACK
from .serverless import APPLICATION, Refused, Translation
from .symbols import Symbol, joined, unknown

Origins = Mapping[tuple[str, str], Origin]

REMOTE = "remote"
_FILE_URL = "file://"
_MOST_STACKS = 2500  # CloudFormation's limit on the resources of one operation on nested stacks.
NOT_YET = "{{IntrinsicFunction:unknown}}"  # As CloudFormation itself hands a macro a value that is not there yet.


class Unread(Exception):
    """Why the resources of a nested stack cannot be told.

    Two equal `identity`s, unless None, mean the same template; with `REMOTE`, the URL tells. `is_secret` says that the
    stack is known to take a NoEcho parameter. `error` is the fault in a file that cannot be parsed, or whose loops need
    a parameter that is not passed.
    """

    def __init__(
        self, reason: str, identity: object = None, is_secret: bool = False, error: InputError | None = None
    ) -> None:
        self.reason, self.identity, self.is_secret, self.error = reason, identity, is_secret, error


class _TooMany(InputError):
    """Templates that nest each other many times over could go on for hours."""


@dataclass(frozen=True)
class Part:
    """One stack of a tree: its template after this macro, and its values. `name` is as in `A/B`, or empty for the root.

    A part that is to be deployed has `expanded`, `files` for the real path of each template from the root down, and
    `rests_on` for the parameters whose deployed values shaped its loops, because the next ones are not known. One
    that is deployed has the `translation` that AWS made, and the logical IDs that are `deployed`, and its `document` is
    the processed template, made from the `original`.
    """

    name: str
    document: Document
    template: Json
    origins: Origins
    lookup: Lookup
    secrets: Collection[str]
    expanded: Expanded | None = None
    translation: Translation | None = None
    files: tuple[str, ...] = ()
    rests_on: tuple[str, ...] = ()
    deployed: Collection[str] = ()
    original: Document | None = None

    @property
    def transform_order(self) -> list[str]:
        """As written, so with this macro and those of AWS."""
        return transform_names((self.original or self.document).tree)

    def full_name(self, logical_id: str) -> str:
        return f"{self.name}/{logical_id}" if self.name else logical_id

    def finding(self, path: Path, cause: str, fix: str) -> Finding:
        """An error at the line that a place in the expanded template comes from."""
        path = source_path(Expansion(self.template), path)
        if origin := self.origins.get((str(path[0]), str(path[1]))) if len(path) > 1 else None:
            path = (path[0], origin.loop, *path[2:])
        return self.document.finding(path, cause, fix, copy=self.name)

    @contextmanager
    def faults(self) -> Iterator[None]:
        """Raises what is wrong in this template as `InputError`, and a nested one's unknown loop as `Unread`."""
        try:
            yield
        except Unresolved as error:
            if self.name and isinstance(error.fault, Unknown):
                raise _unexpanded(self.document, self.files, error.fault.cause) from None
            raise InputError(self.finding(error.path, error.fault.cause, error.fault.fix)) from None
        except Refused as error:
            found = [self.finding(path, f"SAM refuses the template: {text}", "") for path, text in error.messages]
            raise InputError(*{finding.path: finding for finding in reversed(found)}.values()) from None


class Call(NamedTuple):
    """What a parent gives a nested stack, resolved. `secrets` names the parameters that it makes from NoEcho values."""

    parent: Part
    logical_id: str
    url: Json
    parameters: dict[str, Json] | None
    secrets: frozenset[str]

    @property
    def name(self) -> str:
        return self.parent.full_name(self.logical_id)

    def arguments(self, document: Document) -> dict[str, str | Symbol]:
        """The text or symbol for each parameter that the child declares and that is passed."""
        if self.parameters is None:
            raise Unread("its Parameters are not known as a whole", None, bool(secret_parameters(document.tree)))
        arguments: dict[str, str | Symbol] = {}
        for name, declaration in document.section("Parameters").items():
            if (value := self.parameters.get(name)) is not None:
                items = value if isinstance(value, list) else [value]
                text = joined([piece for item in items for piece in (",", item)][1:])
                may_be_absent = isinstance(value, Symbol) and value.optional
                or_default = replace(unknown(text, default_text(declaration)), optional=True)
                arguments[name] = or_default if may_be_absent else text
        return arguments


def call_of(parent: Part, logical_id: str, body: Json, resolver: Resolver) -> Call | None:
    """None for a resource that is no nested stack."""
    kind = body.get("Type") if isinstance(body, dict) else None
    if kind not in (NESTED_STACK, APPLICATION):
        return None
    properties = section(body, "Properties")
    url = resolver.value(properties.get("Location" if kind == APPLICATION else "TemplateURL"))
    written = properties.get("Parameters") or {}
    parameters, is_secret = resolver.watched(written)
    if not isinstance(parameters := parameters or {}, dict) or "Fn::Transform" in properties:
        return Call(parent, logical_id, url, None, frozenset())
    secrets = (
        name
        for name in parameters
        if is_secret and resolver.watched(section(properties, "Parameters").get(name, written))[1]
    )
    return Call(parent, logical_id, url, parameters, frozenset(secrets))


def as_compared(declaration: Json, argument: str | Symbol) -> Json:
    """What a lookup gives for an argument. That of an SSM type is only the name of the value."""
    if not is_ssm(declaration):
        return argument
    return Stored(argument) if isinstance(argument, str) else unknown("ssm", argument)


class Deployed(NamedTuple):
    """What a deployed nested stack tells of its next version.

    `texts` holds its parameters, `AWS::StackName` and `AWS::StackId`. `stored` reads Parameter Store, or gives None.
    """

    texts: Mapping[str, str | None] = {}
    stored: Callable[[str], str | None] = lambda _: None


class Templates:
    """Reads each local template once. `edited` holds trees to use in place of the files', by the document's name.

    It knows nothing of AWS; a subclass that does overrides `deployed` and `remote`.
    """

    def __init__(self, macro_name: str | None, *, trace: bool = False, stdin_folder: str = "") -> None:
        self._macro_name, self._trace, self._stdin_folder = macro_name, trace, stdin_folder
        self._documents: dict[str, Document] = {}
        self._followed: set[str] = set()

    def root(self, expanded: Expanded, secrets: Collection[str], edited: Mapping[str, Json] = {}) -> Part:
        document = expanded.document
        if document.name in edited:
            expanded = replace(expanded, expansion=self._expand(document, edited, expanded.values, ""))
        facts, expansion = self.deployed("").texts, expanded.expansion

        def lookup(name: str) -> Json:
            return facts.get(name) if name.startswith("AWS::Stack") else expanded.values.for_comparison(name)

        files = (os.path.realpath(document.name),)
        template = self._with_includes(document, expansion.template)
        return Part("", document, template, expansion.origins, lookup, secrets, expanded, files=files)

    def follow(self, call: Call, edited: Mapping[str, Json] = {}) -> Part:
        """Raises `Unread`, or `InputError` for a fault that would make the deployment fail."""
        assert call.parent.expanded
        document, file = self._read(call)
        declared, arguments = document.section("Parameters"), call.arguments(document)
        secrets, deployed = call.secrets.union(secret_parameters(document.tree)), self.deployed(call.name)
        for name, argument in arguments.items():
            if name in secrets and isinstance(argument, str):
                for each in (document, call.parent.document):
                    each.source.secrets.conceal(argument, declared[name])
        # The comparison may see these, and the macro may not.
        withheld = {
            name: as_compared(declared[name], argument)
            for name, argument in arguments.items()
            if name in secrets or isinstance(argument, Symbol)
        }
        texts, stored = _for_the_macro(declared, arguments, secrets, deployed)
        values = replace(call.parent.expanded.values, document=document, texts=texts, resolved=stored)
        sent, files = _Sent(values), (*call.parent.files, file)
        try:
            expansion = self._expand(document, edited, sent, call.name)
        except InputError as error:
            if not sent.missed:
                raise
            names = shorten(", ".join(sent.missed), 200)
            why = "NoEcho" if call.secrets.issuperset(sent.missed) else "not known before deployment"
            unread = _unexpanded(document, files, f"Its loops need {names}, which is {why}.")
            required = (name for name in declared if name not in arguments and default_text(declared[name]) is None)
            unread.error = error if any(name in sent.missed for name in required) else None
            raise unread from None

        def lookup(name: str) -> Json:
            if name.startswith("AWS::"):
                return deployed.texts.get(name) if name.startswith("AWS::Stack") else call.parent.lookup(name)
            return withheld[name] if name in withheld else values.for_comparison(name)

        expanded = Expanded(document, values, expansion)
        rests_on = tuple(name for name in withheld if name in expansion.values_used)
        template, origins = self._with_includes(document, expansion.template), expansion.origins
        return Part(call.name, document, template, origins, lookup, secrets, expanded, None, files, rests_on)

    def deployed(self, name: str) -> Deployed:
        return Deployed()

    def remote(self, url: str) -> Document:
        raise Unread("its template is not a local file", REMOTE)

    def _read(self, call: Call) -> tuple[Document, str]:
        parent, url = call.parent, call.url
        place = ("Resources", call.logical_id, "Properties", "TemplateURL")
        self._followed.add(call.name)
        if len(self._followed) > _MOST_STACKS:
            cause = f"There are more than {_MOST_STACKS:,} nested stacks, which is over CloudFormation's limit."
            raise _TooMany(parent.finding(place, cause, "Deploy some as stacks of their own."))
        if url is None:
            raise Unread("it has no TemplateURL", REMOTE)
        if not isinstance(url, str):
            start = url.parts[0] if isinstance(url, Symbol) and url.parts else None
            is_remote = isinstance(start, str) and "://" in start and not start.startswith(_FILE_URL)
            raise Unread("its TemplateURL is not known", REMOTE if is_remote else None)
        if url.startswith(_FILE_URL):  # `sam build` follows these.
            url = unquote(url.removeprefix(_FILE_URL))
        is_remote = "://" in url or "://" in parent.document.name
        path = url if is_remote else self._beside(parent.document, url)
        file = path if is_remote or "\0" in path else os.path.realpath(path)
        if file in parent.files:
            chain = " -> ".join(map(os.path.basename, (*parent.files[parent.files.index(file) :], file)))
            cause = f"The template nests itself: {shorten(chain, 300)}."
            raise InputError(parent.finding(place, cause, "Point the nested stack at another template."))
        if file not in self._documents:
            if not is_remote and not os.path.isfile(path):
                raise Unread(parent.document.source.secrets.masked(f"there is no file {shorten(path, 200)}"))
            try:
                self._documents[file] = self.remote(url) if is_remote else read_template(path)
            except InputError as error:
                raise Unread(cannot_be_read(error), error=error) from None
        return self._documents[file], file

    def _beside(self, document: Document, relative: str) -> str:
        path = str(FilePath(self._stdin_folder if document.name == STDIN else os.path.dirname(document.name), relative))
        return "./-" if path == "-" else path

    def _with_includes(self, document: Document, template: Json) -> Json:
        """Packaging names an included file by its content, so a digest of that joins each local Location."""

        def packaged(_: Path, node: Json) -> Json:
            match node:
                case {"Name": "AWS::Include", "Parameters": {"Location": str(location)}} if "://" not in location:
                    path = content = self._beside(document, location)
                    with suppress(InputError):
                        content = parse_document(read_text(path), path).tree if os.path.isfile(path) else path
                    return node | {"Parameters": node["Parameters"] | {"Content": unknown(content).digest}}
            return node

        return rewrite(template, packaged)

    def _expand(
        self, document: Document, edited: Mapping[str, Json], values: Mapping[str, Json], name: str
    ) -> Expansion:
        tree = edited.get(document.name, document.tree)
        try:
            return apply_macros(tree, values, macro_name=self._macro_name, trace=self._trace)
        except ExpansionError as error:
            raise document.refusal(error, name) from None


def _for_the_macro(
    declared: dict[str, Json], arguments: dict[str, str | Symbol], secrets: Collection[str], deployed: Deployed
) -> tuple[dict[str, str], dict[str, str]]:
    """The texts and the SSM values. An argument that is not known is never left out, since the Default would apply."""
    texts, stored = {}, {}
    for name, declaration in declared.items():
        argument = arguments.get(name)
        if isinstance(argument, str) and name not in secrets:
            texts[name] = argument
        elif argument is not None:
            may_stay = name not in secrets and not is_ssm(declaration) and not getattr(argument, "optional", False)
            last = deployed.texts.get(name) if may_stay else None
            texts[name] = NOT_YET if last is None else last
        key = texts.get(name, default_text(declaration)) if is_ssm(declaration) and name not in secrets else None
        if key and (value := key if key == NOT_YET else deployed.stored(key)) is not None:
            stored[name] = value
    return texts, stored


def cannot_be_read(error: InputError) -> str:
    first = error.first_error
    place = f"{first.file}:{first.line}" if first.line else first.file
    return f"its template cannot be read: {place}: {first.cause.removesuffix('.')}"


def _unexpanded(document: Document, files: tuple[str, ...], cause: str) -> Unread:
    """The same text in another folder may nest other templates."""
    nests = holds_key(document.tree, "TemplateURL") or holds_key(document.tree, "Location")
    identity = (document.tree, nests and files[-1])
    reason = cause if cause.startswith("Fn::") else cause[0].lower() + cause[1:]
    return Unread(reason.removesuffix("."), identity, bool(secret_parameters(document.tree)))


class _Sent(Mapping[str, Json]):
    """The values for the macro. `missed` holds the names that it asked for and that are not known."""

    def __init__(self, values: Mapping[str, Json]) -> None:
        self._values = values
        self.missed: dict[str, None] = {}

    def __getitem__(self, name: str) -> Json:
        if self._values.get(name, NOT_YET) == NOT_YET or "{{resolve:" in self._values[name]:
            self.missed[name] = None
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


class Child(NamedTuple):
    name: str
    expanded: Expanded


def nested_templates(expanded: Expanded, macro_name: str | None = None) -> Iterator[Child | InputError]:
    """Each nested stack, at any depth, whose template is a local file: expanded, or else with what is wrong in it.

    One whose loops need a value that is not known is left out.
    """
    templates = Templates(macro_name, trace=True)
    pending = [templates.root(expanded, secret_parameters(expanded.document.tree))]
    for call in (call for parent in pending for call in _calls(parent)):
        try:
            child = templates.follow(call)
        except Unread as unread:
            yield from filter(None, [unread.error])
        except InputError as error:
            yield error
            if isinstance(error, _TooMany):
                return
        else:
            assert child.expanded
            pending.append(child)
            yield Child(child.name, child.expanded)


def _calls(part: Part) -> Iterator[Call]:
    template = part.template
    with suppress(Unresolved):
        template = unrolled(template, part.lookup, part.secrets)
    resolver = Resolver(template, part.lookup, part.secrets, stack=part.name)
    for name, body in section(template, "Resources").items():
        with suppress(Unresolved), at():
            call = call_of(part, name, body, resolver) if is_record(body) else None
            if call and ("Condition" not in body or resolver.condition(str(body["Condition"])) != FALSE):
                yield call
