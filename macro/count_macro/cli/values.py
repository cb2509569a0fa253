"""The values that CloudFormation would send to the macro, each found only when it is asked for."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..engine.diagnostics import shorten
from ..engine.parameters import is_secret, is_ssm
from ..engine.values import Json, scalar_text
from ..files.errors import InputError
from ..files.templates import Document
from .aws import Aws
from .constraints import violation


@dataclass(frozen=True, eq=False)
class Values(Mapping[str, Json]):
    """Text by parameter name, `AWS::Region` and `AWS::AccountId`. A name whose value is unknown is missing.

    `texts` is what CloudFormation would be given, which for an SSM type is a name; None stands for
    `UsePreviousValue`. `resolved` holds the values of SSM-typed parameters that need no look-up.
    """

    document: Document
    texts: Mapping[str, str | None]
    resolved: Mapping[str, str]
    aws: Aws
    account_id: str | None
    resolve_ssm: bool

    def __getitem__(self, name: str) -> str:
        if name == "AWS::Region":
            value = self.aws.region
        elif name == "AWS::AccountId":
            value = self.account_id or (self.aws.account_id() if self.resolve_ssm else os.environ.get("AWS_ACCOUNT_ID"))
        else:
            value = self._declared(name, self.document.section("Parameters")[name])
        if value is None:
            raise KeyError(name)
        return value

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.document.section("Parameters") if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _declared(self, name: str, declaration: Json) -> str | None:
        if is_secret(declaration):
            return None
        if name in self.resolved:
            return self.resolved[name]
        text = self.texts[name] if name in self.texts else self._default(name, declaration)
        if text is None and name in self.texts:
            cause = f"Parameter {shorten(name)} has UsePreviousValue, and no stack gives that value."
            fix = f"Give it with -p {shorten(name)}=VALUE."
            raise InputError(self.document.finding(("Parameters", name), cause, fix))
        if is_ssm(declaration):
            return self.aws.ssm_value(text) if text and self.resolve_ssm else None
        return text

    def _default(self, name: str, declaration: Json) -> str | None:
        """Checked only now: a Default outside the constraints is a common way to make a value required."""
        default = declaration.get("Default") if isinstance(declaration, dict) else None
        if not isinstance(default, str | int | float):
            return None
        if fault := violation(name, declaration, scalar_text(default)):
            raise InputError(self.document.finding(("Parameters", name, "Default"), *fault))
        return scalar_text(default)
