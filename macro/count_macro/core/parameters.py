"""The values of parameters and pseudo parameters, as far as the macro may know them."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import ParamSpec, TypeVar

from .diagnostics import Fault, Unknown, shorten
from .values import Json, Pieces, as_list, known_text, ref_name, scalar_text

P = ParamSpec("P")
T = TypeVar("T")

_SSM_TYPE = re.compile(r"AWS::SSM::Parameter::Value<(.*)>")
_CANONICAL_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_PARTITIONS = {
    "cn-": ("aws-cn", "amazonaws.com.cn"),
    "us-gov-": ("aws-us-gov", "amazonaws.com"),
    "us-iso-": ("aws-iso", "c2s.ic.gov"),
    "us-isob-": ("aws-iso-b", "sc2s.sgov.gov"),
    "us-isof-": ("aws-iso-f", "csp.hci.ic.gov"),
    "eu-isoe-": ("aws-iso-e", "cloud.adc-e.uk"),
    "eusc-": ("aws-eusc", "amazonaws.eu"),
    "": ("aws", "amazonaws.com"),
}
URL_SUFFIXES = sorted({suffix for _, suffix in _PARTITIONS.values()})
REGIONAL = ("AWS::Region", "AWS::Partition", "AWS::URLSuffix")
NOT_SENT = ("AWS::StackName", "AWS::StackId", "AWS::NotificationARNs")
PSEUDO = frozenset((*REGIONAL, *NOT_SENT, "AWS::AccountId"))


# Tells how to give the value that a name lacks: a parameter, with its declaration, `AWS::Region` or `AWS::AccountId`.
HowToGive = Callable[[str, Json], str]


class NeedsValue(Fault):
    """A local run lacks a value that CloudFormation would have sent."""


def is_secret(declaration: Json) -> bool:
    return isinstance(declaration, dict) and str(declaration.get("NoEcho")).strip().lower() == "true"


def is_ssm(declaration: Json) -> bool:
    return isinstance(declaration, dict) and bool(_SSM_TYPE.fullmatch(str(declaration.get("Type"))))


def value_type(declaration: Json) -> str:
    """The declared type; for an SSM type, that of the value in Parameter Store."""
    declared = str(declaration.get("Type")) if isinstance(declaration, dict) else "String"
    stored = _SSM_TYPE.fullmatch(declared)
    return stored[1] if stored else declared


def is_list(declaration: Json) -> bool:
    return value_type(declaration).startswith(("List<", "CommaDelimitedList"))


def value_text(value: Json) -> str:
    """A value or `Default` as the text that CloudFormation holds, in which commas part a list's members."""
    return ",".join(map(scalar_text, as_list(value)))


def members(declaration: Json, text: str) -> list[str]:
    """What the text holds: the members of a list parameter, or the one value of any other."""
    return [member.strip() for member in text.split(",")] if is_list(declaration) else [text]


def as_declared(declaration: Json, text: str) -> str | list[str]:
    """What a `Ref` to the parameter gives: a list for a list parameter, and otherwise the text."""
    return members(declaration, text) if is_list(declaration) else text


def give_it(name: str, declaration: Json) -> str:
    if name in PSEUDO:
        return f"Give the {'region' if name == 'AWS::Region' else 'account ID'}."
    return "Give the value that Parameter Store holds." if is_ssm(declaration) else "Give it one, or a Default."


class Parameters:
    """The parameters that a run can read.

    `given` is read only when a value is needed, so a caller may look values up on demand.
    It may also hold `AWS::Region` and `AWS::AccountId`. `reads` lists each name that was read, in order.
    `withheld` are those that may be secret for all that a snippet knows: it can count or decide by them, and no more.
    """

    def __init__(
        self, declarations: Mapping[str, Json], given: Mapping[str, Json], how_to_give: HowToGive = give_it
    ) -> None:
        self.declarations, self._given, self._how_to_give = declarations, given, how_to_give
        self.used: dict[str, Json] = {}
        self.reads: list[str] = []
        self.withheld: Collection[str] = ()
        self._is_deciding = False

    def __contains__(self, name: object) -> bool:
        return name in self.declarations or name in PSEUDO

    def value(self, name: str) -> Json:
        if name not in self.used:
            self.used[name] = self._pseudo(name) if name in PSEUDO else self._declared(name)
        if name in self.withheld and not self._is_deciding:
            shown = shorten(name)
            raise Unknown(
                f"A snippet cannot tell whether {shown} is secret, so it writes its text only if it is handed over.",
                f"Add Parameters: {{{shown}: !Ref {shown}}} beside the Name in Fn::Transform.",
            )
        self.reads.append(name)
        return self.used[name]

    def withhold_all_but(self, handed: Mapping[str, Json]) -> None:
        """`handed` are the `Parameters` of an `Fn::Transform`. Each counts if it is that parameter's `Ref` or value."""
        self.withheld = {name for name in self.declarations if not self._is_value_of(name, handed.get(name))}

    def _is_value_of(self, name: str, value: Json) -> bool:
        if value is None or isinstance(value, dict):
            return ref_name(value) == name
        try:
            return value_text(value).replace(" ", "") == value_text(self._given.get(name)).replace(" ", "")
        except Fault:
            return False

    def for_deciding(self, compute: Callable[P, T], is_deciding: bool = True) -> Callable[P, T]:
        """`compute`, with or without the right to read what is withheld. With it, its result must not be their text."""
        if not self.withheld:
            return compute

        def run(*arguments: P.args, **keywords: P.kwargs) -> T:
            before, self._is_deciding = self._is_deciding, is_deciding
            try:
                return compute(*arguments, **keywords)
            finally:
                self._is_deciding = before

        return run

    def read_since(self, mark: int) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.reads[mark:])) if mark < len(self.reads) else ()

    def _pseudo(self, name: str) -> str:
        if name in NOT_SENT:
            raise Unknown(f"CloudFormation does not tell a macro {name}.", "Pass it as a parameter.")
        source = "AWS::Region" if name in REGIONAL else name
        value = self._given.get(source)
        if not value:
            raise NeedsValue(f"A loop needs {name}, which was not given.", self._how_to_give(source, None))
        if name == source:
            return str(value)
        partition, suffix = next(facts for prefix, facts in _PARTITIONS.items() if value.startswith(prefix))
        return partition if name == "AWS::Partition" else suffix

    def _declared(self, name: str) -> Json:
        declaration = self.declarations[name] if isinstance(self.declarations[name], dict) else {}
        label = f"Parameter {shorten(name)}"
        if is_secret(declaration):
            raise Unknown(
                f"{label} is NoEcho, and the macro would write its value into the template.",
                "Use a parameter without NoEcho here.",
            )
        value = self._given.get(name)
        if value is None and not is_ssm(declaration):
            value = declaration.get("Default")
        if value is None:
            raise NeedsValue(f"{label} has no value, and a loop needs it.", self._how_to_give(name, declaration))
        try:
            texts = [known_text(part) for part in as_list(value)]
        except Fault as fault:
            raise type(fault)(f"{label}: {fault.cause}", fault.fix) from None
        text = ",".join(texts)
        if is_ssm(declaration) and text == scalar_text(declaration.get("Default", "\0")):
            raise Unknown(
                f"{label} holds the name of its SSM parameter, not the value.",
                "Pass the value through a String or CommaDelimitedList parameter.",
            )
        if isinstance(value, list):
            return Pieces(piece.strip() for piece in texts)
        if is_list(declaration):
            return Pieces(members(declaration, text))
        return int(text) if value_type(declaration) == "Number" and _CANONICAL_NUMBER.fullmatch(text) else text
