"""Which of a template's own secrets and Parameter Store values a text reads through `{{resolve:...}}`."""

import json
import re
from collections.abc import Iterator

from ....analysis.differences import part_at
from ....analysis.symbols import Reference, Symbol, choice_of, parts_of, reference
from ....core.templates import walk
from ....core.values import Json
from ..replacement.side import Side

SECRET = "AWS::SecretsManager::Secret"
SECRET_KEY = "SecretString:"  # Starts the attribute of a reference to a secret's value. A key of its JSON may follow.
_SERVICES = {SECRET: "secretsmanager", "AWS::SSM::Parameter": "ssm"}
_DYNAMIC = re.compile(r"\{\{resolve:(secretsmanager|ssm):([^}]*)\}\}")
_SECRET_ARN = re.compile(r":secret:([^:]+?)(?:-[A-Za-z0-9]{6})?$")


class StoredValues:
    """The secrets and parameters of one side, by each name that a dynamic reference can give them."""

    def __init__(self, side: Side) -> None:
        self._resources: dict[tuple[str, str], str] = {}
        self._secrets = {name for name, entry in side.resources.items() if entry.type == SECRET}
        for name, entry in side.resources.items():
            if entry.type in _SERVICES:
                for known_as in (reference(name), reference(name, "Id"), part_at(entry.properties, ("Name",))):
                    self._resources[_SERVICES[entry.type], _flat(known_as)] = name
        for name, entry in side.resources.items():
            if entry.type == "AWS::SecretsManager::SecretTargetAttachment":  # Its Ref is its secret's.
                secret = self._secret(_flat(part_at(entry.properties, ("SecretId",))))
                self._resources["secretsmanager", _flat(reference(name))] = secret

    def read_in(self, tree: Json) -> list[Reference]:
        return [found for _, node in walk(tree) for found in self.read_by(node)] if self._resources else []

    def read_by(self, value: Json) -> Iterator[Reference]:
        if not self._resources:
            return
        for service, target in _DYNAMIC.findall(_flat(value)):
            if service == "ssm":
                found = Reference(self._resources.get((service, target), ""), "Value")
            else:
                name, _, options = target.partition(":SecretString")
                key = options.removeprefix(":").partition(":")[0]
                found = Reference(self._secret(name.rstrip(":")), SECRET_KEY + key)
            if found.resource:
                yield found
        for part in parts_of(value):
            if choice := choice_of(part):
                yield from self.read_in(list(choice.cases.values()))
            elif isinstance(part, Symbol) and not part.exact:  # A function of unknowns may hide a dynamic reference.
                secrets = self._secrets.intersection(found.resource for found in part.references)
                yield from (Reference(name, SECRET_KEY) for name in secrets)

    def _secret(self, written: str) -> str:
        """The resource that a name or an ARN stands for. Empty if it is none of this side's."""
        in_arn = _SECRET_ARN.search(written)
        names = [written.rpartition(":secret:")[2], in_arn[1] if in_arn else written]
        found = (self._resources.get(("secretsmanager", name)) for name in names if name)
        return next(filter(None, found), "")


def secret_value(properties: Json, key: str) -> Json:
    """What decides one key of a secret's JSON or, if that cannot be told, its whole value."""
    written = part_at(properties, ("SecretString",))
    generated = part_at(properties, ("GenerateSecretString",))
    try:
        fields = json.loads(_flat(written or part_at(generated, ("SecretStringTemplate",))))
    except (ValueError, RecursionError):
        fields = None
    value = fields.get(key) if isinstance(fields, dict) else None
    is_plain = isinstance(value, str) and "<" not in value and key != part_at(generated, ("GenerateStringKey",))
    return value if is_plain else [written, generated]


def _flat(value: Json) -> str:
    """A text with a stand-in for each unknown part."""
    parts = [part for part in parts_of(value) if isinstance(part, str | Symbol)]
    return "".join(part if isinstance(part, str) else f"<{part.digest}>" for part in parts)
