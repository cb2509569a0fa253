"""The one place that keeps NoEcho values out of what is shown."""

import json
import re

from ..core.parameters import is_secret, members
from ..core.templates import section
from ..core.values import Json

MASK = "****"
SECRET_FIELDS = ("Default", "AllowedValues")  # Where a declaration holds values.


class Secrets:
    """The texts that no message about one file may show."""

    def __init__(self) -> None:
        self._spellings: set[str] = set()

    def conceal(self, text: str, declaration: Json = None) -> None:
        """Hides a parameter's value and, if it is a list, each member."""
        for secret in filter(None, map(str.strip, (text, *members(declaration, text)))):
            self._spellings |= {secret, repr(secret)[1:-1], json.dumps(secret)[1:-1]}

    def masked(self, text: str) -> str:
        for secret in sorted((secret for secret in self._spellings if secret in text), key=len, reverse=True):
            # Masking "a" inside every word would garble the text, and show what the secret is.
            text = re.sub(re.escape(secret) if len(secret) > 3 else rf"(?<!\w){re.escape(secret)}(?!\w)", MASK, text)
        return text


def secret_parameters(*templates: Json) -> dict[str, Json]:
    """The NoEcho declarations by name. A parameter that is NoEcho in one of the templates is secret in all."""
    return {name: body for each in templates for name, body in section(each, "Parameters").items() if is_secret(body)}


def without_secrets(declaration: Json) -> Json:
    """A declaration that is safe to hand to another tool."""
    if not is_secret(declaration):
        return declaration
    return {key: value for key, value in declaration.items() if key not in SECRET_FIELDS}
