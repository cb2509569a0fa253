"""Which value each parameter has: the one that wins among those given, or else the stack's, or else the Default."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..aws.client import Aws, AwsError
from ..core.diagnostics import Fault, did_you_mean, nearest, shorten
from ..core.parameters import is_secret, is_ssm, value_text
from ..core.values import Json
from ..documents.document import Document
from ..reporting.findings import Finding, InputError
from ..reporting.secrets import secret_parameters
from .constraints import violation
from .parameter_files import Given


class Previous(NamedTuple):
    """A deployed stack's values by name. In `texts`, None is a hidden one, which the Default does not replace.

    `resolved` holds SSM values, each used while its name stays the same and --resolve-ssm is off.
    """

    texts: Mapping[str, str | None] = {}
    resolved: Mapping[str, str] = {}


class Stored(NamedTuple):
    """A value in Parameter Store of which only the name is known."""

    name: str


@dataclass(frozen=True)
class Sources:
    """The values that were given, from the weakest source to the strongest.

    `config_is_named` says that an option asked for the samconfig. Without `resolve_ssm`, what is `typed` for an
    SSM-typed parameter is its value, and not its name in Parameter Store.
    """

    config: tuple[Given, ...]
    files: tuple[Given, ...]
    typed: tuple[Given, ...]
    config_is_named: bool
    resolve_ssm: bool

    def __iter__(self) -> Iterator[Given]:
        return iter((*self.config, *self.files, *self.typed))

    @cached_property
    def chosen(self) -> dict[str, Given]:
        return {given.name: given for given in self}

    def texts(self, previous: Previous) -> dict[str, str | None]:
        """What CloudFormation would be given. None stands for a value that only it knows."""
        texts = dict(previous.texts)
        for name, given in self.chosen.items():
            texts[name] = texts.get(name) if given.text is None else given.text
        return texts

    def resolved(self, document: Document, previous: Previous) -> dict[str, str]:
        """The values of SSM-typed parameters that need no look-up."""
        if self.resolve_ssm:
            return {}
        texts = self.texts(previous)
        declared = document.section("Parameters")
        known = {name: text for name, text in previous.resolved.items() if texts[name] == previous.texts[name]}
        known |= {given.name: given.text or "" for given in self.typed}
        return {name: text for name, text in known.items() if is_ssm(declared.get(name))}

    def findings(self, document: Document, also_declared: Collection[str]) -> Iterator[Finding]:
        """Each name that neither the template nor `also_declared` has, and each value that is not allowed."""
        declared = document.section("Parameters")
        for name, given in self.chosen.items():
            if name not in declared:
                if name not in also_declared:
                    yield self._stranger(given, document)
            elif is_ssm(declared[name]) and given in self.typed and not self.resolve_ssm:
                continue  # This is the value, and the constraints are on the SSM name.
            elif given.text is not None and (fault := violation(name, declared[name], given.text)):
                cause = f"{fault[0].removesuffix('.')} (from {given.file})."
                yield document.finding(("Parameters", name), cause, fault[1])

    def merge_warnings(self, document: Document, previous: Previous) -> Iterator[Finding]:
        """`sam deploy --parameter-overrides` drops all of the samconfig's values, where the options here add to them.

        That matters for a value that differs from the one it would fall back on, and for a secret, which is not told.
        """
        declared = document.section("Parameters")
        dropped = []
        for given in self.config:
            if given.name in declared and self.chosen[given.name] is given:
                fallback = previous.texts.get(given.name, default_text(declared[given.name]))
                if is_secret(declared[given.name]) or given.text != fallback:
                    dropped.append(given)
        if dropped and (self.files or self.typed):
            names = shorten(", ".join(given.name for given in dropped), 300)
            cause = f"This run takes {names} from this file, but sam deploy --parameter-overrides would ignore it."
            fix = "Deploy with every value on the command line, or with every value in the file."
            yield dropped[0].finding(cause, fix)._replace(severity="warning")

    def _stranger(self, given: Given, document: Document) -> Finding:
        """A samconfig that nobody asked for may serve another template in its folder, so only a near miss fails."""
        near = nearest(given.name, document.section("Parameters"))
        is_typo = near is not None and near not in self.chosen
        is_excused = given in self.config and not self.config_is_named and not is_typo
        return undeclared(given, document)._replace(severity="warning" if is_excused else "error")


def undeclared(given: Given, document: Document) -> Finding:
    declared = document.section("Parameters")
    suggestion = did_you_mean(given.name, declared)
    listed = f"It has: {shorten(', '.join(declared), 300) or 'none'}."
    hidden = not suggestion and is_secret(declared.get(given.follows))
    name = f"of the name after the value of {shorten(given.follows)}" if hidden else shorten(given.name)
    cause = f"{document.name} has no parameter {name}."
    return given.finding(cause, suggestion or listed)


def conceal(values: Iterable[Given], *documents: Document) -> set[str]:
    """Hides, in every finding on these documents, what was given for a NoEcho parameter. Returns their names."""
    secret = secret_parameters(*(document.tree for document in documents))
    for given in values:
        if given.text and given.name in secret:
            for document in documents:
                document.source.secrets.conceal(given.text, secret[given.name])
    return set(secret)


@dataclass(frozen=True, eq=False)
class Values(Mapping[str, Json]):
    """What CloudFormation would send to the macro, each found only when it is asked for.

    It holds text by parameter name, `AWS::Region` and `AWS::AccountId`. A name whose value is unknown or NoEcho is
    missing. `texts` and `resolved` are as `Sources` gives them.
    """

    document: Document
    texts: Mapping[str, str | None]
    resolved: Mapping[str, str]
    aws: Aws
    account_id: str | None
    resolve_ssm: bool
    _compared: dict[str, Json] = field(default_factory=dict, init=False, repr=False)

    def __getitem__(self, name: str) -> str:
        if name == "AWS::Region":
            value = self.aws.region
        elif name == "AWS::AccountId" and self.resolve_ssm:
            value = self.account_id or self.aws.account_id()
        elif name == "AWS::AccountId":
            value = self.account_id or os.environ.get("AWS_ACCOUNT_ID")
        else:
            value = self._declared(name, self.document.section("Parameters")[name])
        if value is None:
            raise KeyError(name)
        return value

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.document.section("Parameters") if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def offline(self) -> dict[str, str]:
        """The parameters' values that are allowed and need no call to AWS."""
        known = {}
        for name, declaration in self.document.section("Parameters").items():
            if not is_ssm(declaration):
                with suppress(InputError, KeyError):
                    known[name] = self[name]
        return known

    def for_comparison(self, name: str) -> Json:
        """Text, `Stored` or None. Unlike the macro, a comparison may read NoEcho values, and can do without any."""
        if name not in self._compared:
            self._compared[name] = self._comparable(name, self.document.section("Parameters").get(name))
        return self._compared[name]

    def _comparable(self, name: str, declaration: Json) -> Json:
        value = None
        text = self.texts.get(name, default_text(declaration))
        if not is_secret(declaration):
            with suppress(InputError):
                value = self.get(name)
        elif not is_ssm(declaration):
            value = text
        elif text and self.resolve_ssm:
            value = self._secret_ssm(name, text)
        else:
            value = self.resolved.get(name)
        return Stored(text) if value is None and text and is_ssm(declaration) else value

    def _secret_ssm(self, name: str, key: str) -> str:
        try:
            return self.aws.ssm_value(key)
        except AwsError as error:  # Its message would quote the SSM name, which is the NoEcho value.
            cause = f"The SSM value of parameter {name} cannot be read."
            raise AwsError(f"{cause} Check its name and your access.") from error

    def _declared(self, name: str, declaration: Json) -> str | None:
        if is_secret(declaration):
            return None
        if name in self.resolved:
            return self.resolved[name]
        # A Default is checked only now, since one outside the constraints is a common way to make a value required.
        if name not in self.texts and (fault := default_fault(self.document, name)):
            raise InputError(fault)
        text = self.texts.get(name, default_text(declaration))
        if text is None and name in self.texts:
            cause = (
                f"Parameter {shorten(name)} keeps the stack's value (UsePreviousValue), which is not known here: "
                "no stack is read, or the stack hides the value or shows a ? in it."
            )
            fix = f"Give it with -p {shorten(name)}=VALUE."
            raise InputError(self.document.finding(("Parameters", name), cause, fix))
        if is_ssm(declaration):
            return self.aws.ssm_value(text) if text and self.resolve_ssm else None
        return text


def default_text(declaration: Json) -> str | None:
    try:
        return value_text(declaration.get("Default") if isinstance(declaration, dict) else None)
    except Fault:  # There is none, or it is no text.
        return None


def default_fault(document: Document, name: str) -> Finding | None:
    declaration = document.section("Parameters")[name]
    text = default_text(declaration)
    fault = None if text is None else violation(name, declaration, text)
    return document.finding(("Parameters", name, "Default"), *fault) if fault else None
