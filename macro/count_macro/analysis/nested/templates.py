"""Follows a nested stack to its template, and expands that with the parameters that this copy of the stack passes."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path as FilePath
from typing import NamedTuple
from urllib.parse import unquote

from ...core.diagnostics import ExpansionError, Path, Unknown, shorten
from ...core.parameters import PSEUDO, is_ssm
from ...core.placeholders import sub_names
from ...core.templates import holds_key, section, transform_names
from ...core.values import Json, is_record
from ...documents.document import Document
from ...documents.files import Files
from ...documents.reader import read_template
from ...engine.expansion import Expansion, Origin, apply_macros
from ...inputs.folders import Folder, Mapped, advice, as_written
from ...inputs.loader import Expanded
from ...inputs.parameters import Stored, default_text
from ...reporting.findings import Finding, InputError
from ...reporting.secrets import secret_parameters
from ..aws_transforms import LANGUAGE_EXTENSIONS, Unresolved, at, source_path, unrolled
from ..resolver import FALSE, Lookup, Resolver
from ..schemas import NESTED_STACK
from ..serverless import APPLICATION, Refused, Translation
from ..symbols import Symbol, joined, parts_of, unknown

Origins = Mapping[tuple[str, str], Origin]

REMOTE = "remote"
MOST_RESOURCES = 2500  # CloudFormation's limit on one operation on a tree of nested stacks.
NOT_YET = "{{IntrinsicFunction:unknown}}"  # As CloudFormation itself hands a macro a value that is not there yet.


@dataclass(eq=False)
class Unread(Exception):
    """Why the resources of a nested stack cannot be told."""

    reason: str
    identity: object = None  # Equal ones, unless None, mean the same template. With `REMOTE`, the URL tells.
    is_secret: bool = False  # Whether the stack is known to take a NoEcho parameter.
    error: InputError | None = None  # For a file that is malformed, or whose loops need a parameter that is not passed.
    fix: str = ""  # For a template that is not found: the entry of [folders] that would find it.


class TooManyResources(InputError):
    """A tree of nested stacks is over CloudFormation's limit. To follow the rest of it could take hours."""


@dataclass(frozen=True)
class Part:
    """One stack of a tree, with its template after this macro and its values."""

    name: str  # As in `A/B`. The root's is empty.
    document: Document
    template: Json
    origins: Origins
    lookup: Lookup
    secrets: Collection[str]
    # For a part that is to be deployed:
    expanded: Expanded | None = None
    files: tuple[str, ...] = ()  # The real path of each template from the root down.
    rests_on: tuple[str, ...] = ()  # The parameters whose deployed values shaped its loops, for want of the next ones.
    sizes: dict[str, int] = field(default_factory=dict)  # The resources of each part so far. The whole tree shares it.
    prefixes: tuple[
        tuple[Json, Folder], ...
    ] = ()  # What each entry of [folders] comes to, here and in the stacks above.
    # For a part that is deployed, whose `document` is the processed template:
    translation: Translation | None = None
    deployed: Collection[str] = ()  # Logical IDs.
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
        if path[:2] in self.origins:
            path = (path[0], self.origins[str(path[0]), str(path[1])].loop, *path[2:])
        return self.document.finding(path, cause, fix, copy=self.name)

    @contextmanager
    def faults(self) -> Iterator[None]:
        """Raises what is wrong in this template as `InputError`, and a nested one's unknown loop as `Unread`."""
        try:
            yield
        except Unresolved as error:
            if self.name and isinstance(error.fault, Unknown):
                reason = error.fault.cause.replace("The list", "the list").removesuffix(".")
                raise _unexpanded(self.document, self.files, reason) from None
            raise InputError(self.finding(error.path, error.fault.cause, error.fault.fix)) from None
        except Refused as error:
            by_place: dict[Path, Finding] = {}  # The copies of a loop share their place.
            for path, text in error.messages:
                finding = self.finding(path, f"SAM refuses the template: {text}", "")
                by_place.setdefault(finding.path, finding)
            raise InputError(*by_place.values()) from None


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
    written_url = properties.get("Location" if body["Type"] == APPLICATION else "TemplateURL")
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


def _prefixes(expanded: Expanded, resolver: Resolver) -> Iterator[tuple[Json, Folder]]:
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


class Deployed(NamedTuple):
    """What a deployed nested stack tells of its next version."""

    texts: Mapping[str, str | None] = {}  # Its parameters, `AWS::StackName` and `AWS::StackId`.
    stored: Callable[[str], str | None] = lambda _: None  # Reads Parameter Store.


class Templates:
    """The templates of a tree of stacks, each read once. A subclass that knows AWS overrides `deployed` and `remote`.

    `edited` holds trees to use in place of the files', by the document's name.
    """

    def __init__(self, macro_name: str | None, *, trace: bool = False, stdin_folder: str = "") -> None:
        self._macro_name, self._trace, self._stdin_folder = macro_name, trace, stdin_folder
        self._documents: dict[tuple[Files, str], Document] = {}

    def root(self, expanded: Expanded, secrets: Collection[str], edited: Mapping[str, Json] = {}) -> Part:
        document = expanded.document
        if document.name in edited:
            expanded = replace(expanded, expansion=self._expand(document, edited, expanded.values, ""))
        deployed = self.deployed("").texts

        def lookup(name: str) -> Json:
            return deployed.get(name) if name.startswith("AWS::Stack") else expanded.values.for_comparison(name)

        return self._next_part("", expanded, lookup, secrets, files=(document.files.real_path(document.path),))

    def follow(self, call: Call, edited: Mapping[str, Json] = {}) -> Part:
        """Raises `Unread`, or `InputError` for a fault that would make the deployment fail."""
        parent = call.parent
        assert parent.expanded
        try:
            document, file = self._read(call)
        except Unread as not_found:
            if _may_be_mapped(call):
                not_found.fix = parent.document.source.secrets.masked(advice(call.written_url, parent.document.path))
            raise
        declared, arguments = document.section("Parameters"), call.arguments(document)
        secrets = call.secrets.union(secret_parameters(document.tree))
        withheld = {}  # The comparison may see these, and the macro may not.
        for name, argument in arguments.items():
            if name in secrets or isinstance(argument, Symbol):
                withheld[name] = as_compared(declared[name], argument)
            if name in secrets and isinstance(argument, str):
                document.source.secrets.conceal(argument, declared[name])
                parent.document.source.secrets.conceal(argument, declared[name])
        deployed = self.deployed(call.name)
        texts, stored = _for_the_macro(declared, arguments, secrets, deployed)
        values = replace(parent.expanded.values, document=document, texts=texts, resolved=stored)
        watched, files = _Watched(values), (*parent.files, file)
        includes = parent.expanded.includes
        try:
            document = includes.resolve(document, watched)
            expansion = self._expand(document, edited, watched, call.name)
        except InputError as error:
            if not watched.missed:
                raise
            why = "NoEcho" if call.secrets.issuperset(watched.missed) else "not known before deployment"
            names = shorten(", ".join(watched.missed), 200)
            unread = _unexpanded(document, files, f"its loops need {names}, which is {why}")
            not_passed = watched.missed.keys() & declared.keys() - arguments.keys()
            if any(default_text(declared[name]) is None for name in not_passed):
                unread.error = error
            raise unread from None

        def lookup(name: str) -> Json:
            if name.startswith("AWS::"):
                return deployed.texts.get(name) if name.startswith("AWS::Stack") else parent.lookup(name)
            return withheld[name] if name in withheld else values.for_comparison(name)

        expanded = Expanded(document, values, expansion, document.included_warnings, includes)
        part = self._next_part(call.name, expanded, lookup, secrets, files)
        parent.sizes.update(part.sizes)
        if sum(parent.sizes.values()) > MOST_RESOURCES:
            cause = f"The nested stacks have more than {MOST_RESOURCES:,} resources in all, CloudFormation's limit."
            raise TooManyResources(call.finding(cause, "Deploy some as stacks of their own."))
        rests_on = tuple(name for name in withheld if name in expansion.values_used)
        return replace(part, rests_on=rests_on, sizes=parent.sizes, prefixes=(*part.prefixes, *parent.prefixes))

    def descendants(self, root: Part) -> Iterator[tuple[Call, Part | Unread | InputError]]:
        """Each nested stack at any depth, parents first, with what came of following it. Raises `TooManyResources`."""
        parents = deque([root])
        while parents:
            for call in _calls(parents.popleft()):
                try:
                    parents.append(self.follow(call))
                except TooManyResources:
                    raise
                except (Unread, InputError) as failure:
                    yield call, failure
                else:
                    yield call, parents[-1]

    def deployed(self, name: str) -> Deployed:
        return Deployed()

    def remote(self, url: str) -> Document:
        raise Unread("its template is not a local file", REMOTE)

    def _next_part(
        self, name: str, expanded: Expanded, lookup: Lookup, secrets: Collection[str], files: tuple[str, ...]
    ) -> Part:
        template = expanded.expansion.template
        part = Part(name, expanded.document, template, expanded.expansion.origins, lookup, secrets, expanded, files)
        resources, resolver = _created(part)
        part.sizes[name] = len(resources)
        return replace(part, prefixes=tuple(_prefixes(expanded, resolver)))

    def _read(self, call: Call) -> tuple[Document, str]:
        """The child's template, and its real path or URL."""
        parent, files = call.parent, call.parent.document.files
        if call.mapped:
            path, is_remote = call.mapped.folder.path_of(call.mapped.rest), False
        else:
            url = _location(call.url)
            is_remote = "://" in url or "://" in parent.document.name
            path = url if is_remote else self._beside(parent.document, url)
        if not is_remote and not files.is_file(path):
            raise Unread(parent.document.source.secrets.masked(f"there is no file {shorten(files.name(path), 200)}"))
        file = path if is_remote else files.real_path(path)
        if file in parent.files:
            circle = (*parent.files[parent.files.index(file) :], file)
            chain = shorten(" -> ".join(map(os.path.basename, circle)), 300)
            fix = "Point the nested stack at another template."
            raise InputError(call.finding(f"The template nests itself: {chain}.", fix))
        if (files, file) not in self._documents:
            try:
                self._documents[files, file] = self.remote(path) if is_remote else read_template(path, files)
            except InputError as error:
                raise Unread(cannot_be_read(error), error=error) from None
        return self._documents[files, file], file

    def _beside(self, document: Document, relative: str) -> str:
        folder = self._stdin_folder if document.path == "-" else os.path.dirname(document.path)
        path = str(FilePath(folder, relative))
        return "./-" if path == "-" else path

    def _expand(self, source: Document, edited: Mapping[str, Json], values: Mapping[str, Json], name: str) -> Expansion:
        tree = edited.get(source.name, source.tree)
        try:
            return apply_macros(tree, values, macro_name=self._macro_name, trace=self._trace)
        except ExpansionError as error:
            raise source.refusal(error, name) from None


def _may_be_mapped(call: Call) -> bool:
    """Whether the URL is neither a local path nor mapped already."""
    return not call.mapped and (isinstance(call.url, Symbol) or (isinstance(call.url, str) and "://" in call.url))


def _location(url: Json) -> str:
    """A resolved `TemplateURL` as a path or a remote URL. `sam build` takes `file://` for a path."""
    if url is None:
        raise Unread("it has no TemplateURL", REMOTE)
    if isinstance(url, str):
        return unquote(url.removeprefix("file://")) if url.startswith("file://") else url
    match url:
        case Symbol(parts=[str(start), *_]) if "://" in start and not start.startswith("file://"):
            raise Unread("its TemplateURL is not known", REMOTE)
    raise Unread("its TemplateURL is not known")


def _for_the_macro(
    declared: dict[str, Json], arguments: dict[str, str | Symbol], secrets: Collection[str], deployed: Deployed
) -> tuple[dict[str, str], dict[str, str]]:
    """The texts and the SSM values. An argument that is not known is never left out, since the Default would apply."""
    texts = dict.fromkeys(arguments, NOT_YET)
    stored = {}
    for name, declaration in declared.items():
        if name in secrets:
            continue
        argument, last = arguments.get(name), deployed.texts.get(name)
        if isinstance(argument, str):
            texts[name] = argument
        elif argument and last is not None and not argument.optional and not is_ssm(declaration):
            texts[name] = last
        key = texts.get(name, default_text(declaration))
        if key and is_ssm(declaration):
            stored[name] = key if key == NOT_YET else deployed.stored(key)
    return texts, {name: value for name, value in stored.items() if value is not None}


def cannot_be_read(error: InputError) -> str:
    first = error.first_error
    place = f"{first.file}:{first.line}" if first.line else first.file
    return f"its template cannot be read: {place}: {first.cause.removesuffix('.')}"


def _unexpanded(document: Document, files: tuple[str, ...], reason: str) -> Unread:
    """The file's path is part of the identity if it may nest others: the same text elsewhere nests other files."""
    nests = holds_key(document.tree, "TemplateURL") or holds_key(document.tree, "Location")
    identity = (document.tree, files[-1] if nests else None)
    return Unread(reason, identity, bool(secret_parameters(document.tree)))


class _Watched(Mapping[str, Json]):
    """The values for the macro. `missed` holds the names that it asked for and that are not known."""

    def __init__(self, values: Mapping[str, Json]) -> None:
        self._values = values
        self.missed: dict[str, None] = {}

    def __getitem__(self, name: str) -> Json:
        text = self._values.get(name, NOT_YET)
        if text == NOT_YET or "{{resolve:" in text:
            self.missed[name] = None
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


def _created(part: Part) -> tuple[dict[str, Json], Resolver]:
    """The resources whose condition may hold, and a resolver for their values. Faults are left for others to find."""
    template, resources = part.template, {}
    if LANGUAGE_EXTENSIONS in transform_names(template):
        with suppress(Unresolved):
            template = unrolled(template, part.lookup, part.secrets)
    resolver = Resolver(template, part.lookup, part.secrets, stack=part.name)
    for name, body in section(template, "Resources").items():
        with suppress(Unresolved), at():
            if is_record(body) and ("Condition" not in body or resolver.condition(str(body["Condition"])) != FALSE):
                resources[name] = body
    return resources, resolver


def _calls(part: Part) -> Iterator[Call]:
    resources, resolver = _created(part)
    for name, body in resources.items():
        with suppress(Unresolved), at():
            if call := call_of(part, name, body, resolver):
                yield call


class Child(NamedTuple):
    """A nested stack, expanded. `resources` counts those that it may create."""

    name: str
    expanded: Expanded
    resources: int


def nested_templates(expanded: Expanded, macro_name: str | None = None) -> Iterator[Child | InputError]:
    """Each nested stack whose template is a local file and whose loops are known: expanded, or else its fault.

    For any other there is an `InputError` that holds only a warning.
    """
    templates = Templates(macro_name, trace=True)
    root = templates.root(expanded, secret_parameters(expanded.document.tree))
    for call, found in templates.descendants(root):
        match found:
            case Part(expanded=Expanded() as child):
                yield Child(found.name, child, found.sizes[found.name])
            case Unread(error=InputError() as error) | (InputError() as error):
                yield error
            case Unread():
                cause = f"The nested stack {shorten(call.name)} is not checked: {found.reason}."
                fix = found.fix or "Check its template by itself, with the values that it will get."
                yield InputError(call.finding(cause, fix)._replace(severity="warning", rule="skipped-template"))
