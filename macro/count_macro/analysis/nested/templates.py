"""Follows a nested stack to its template, and expands that with the parameters that this copy of the stack passes."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path as FilePath
from typing import NamedTuple

from ...core.diagnostics import ExpansionError, shorten
from ...core.parameters import is_ssm
from ...core.values import Json
from ...documents.document import Document
from ...documents.files import Files
from ...documents.local_paths import without_file_scheme
from ...documents.reader import read_template
from ...engine.expansion import Expansion, apply_macros
from ...inputs.folders import advice
from ...inputs.loader import Expanded
from ...inputs.parameters import default_text
from ...reporting.findings import InputError
from ...reporting.secrets import secret_parameters
from ..resolver import Lookup
from ..symbols import Symbol
from .calls import Call, as_compared, calls_in, created_in, folder_prefixes
from .parts import REMOTE, Part, Unread, unexpanded

MOST_RESOURCES = 2500  # CloudFormation's limit on one operation on a tree of nested stacks.
NOT_YET = "{{IntrinsicFunction:unknown}}"  # As CloudFormation itself hands a macro a value that is not there yet.


class TooManyResources(InputError):
    """A tree of nested stacks is over CloudFormation's limit. To follow the rest of it could take hours."""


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
        declared = document.section("Parameters")
        arguments = call.arguments(document)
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
        watched = _Watched(values)
        files = (*parent.files, file)
        includes = parent.expanded.includes
        try:
            document = includes.resolve(document, watched)
            expansion = self._expand(document, edited, watched, call.name)
        except InputError as error:
            if not watched.missed:
                raise
            why = "NoEcho" if call.secrets.issuperset(watched.missed) else "not known before deployment"
            names = shorten(", ".join(watched.missed), 200)
            unread = unexpanded(document, files, f"its loops need {names}, which is {why}")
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
            for call in calls_in(parents.popleft()):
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
        resources, resolver = created_in(part)
        part.sizes[name] = len(resources)
        return replace(part, prefixes=tuple(folder_prefixes(expanded, resolver)))

    def _read(self, call: Call) -> tuple[Document, str]:
        """The child's template, and its real path or URL."""
        parent, files = call.parent, call.parent.document.files
        if call.mapped:
            path = call.mapped.folder.path_of(call.mapped.rest)
            is_remote = False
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
        return without_file_scheme(url)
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


def without_marks(expanded: Expanded) -> Expanded:
    """With no value in place of each `NOT_YET`, which cfn-lint and `check`'s rules would take for the value."""
    texts = {name: None if text == NOT_YET else text for name, text in expanded.values.texts.items()}
    return replace(expanded, values=replace(expanded.values, texts=texts))


def cannot_be_read(error: InputError) -> str:
    first = error.first_error
    return f"its template cannot be read: {first.file_and_line}: {first.cause.removesuffix('.')}"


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
