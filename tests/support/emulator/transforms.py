"""What CloudFormation does to a template before it looks at the resources. Nothing here uses the product."""

import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import boto3
from cfnlint.decode import cfn_yaml
from moto.awslambda.models import lambda_backends
from moto.cloudformation.exceptions import ValidationError
from moto.core.common_models import CloudFormationModel
from moto.s3.models import s3_backends
from moto.ssm.models import ssm_backends
from samtranslator.parser.parser import Parser
from samtranslator.translator.translator import Translator

from tests.support.emulator import runtime
from tests.support.rules import PIN, refusals

SAM_TRANSFORM = "AWS::Serverless-2016-10-31"


class TransformError(Exception):
    """Its text is the StatusReason of the failed change set."""


class Macro(CloudFormationModel):
    """AWS::CloudFormation::Macro. moto finds its models by subclassing."""

    registered: ClassVar[dict[tuple[str, str], Callable[[dict], Any]]] = {}
    logs: ClassVar[list[str]] = []

    def __init__(self, name: str) -> None:
        self.physical_resource_id = name

    @staticmethod
    def cloudformation_type() -> str:
        return "AWS::CloudFormation::Macro"

    @staticmethod
    def cloudformation_name_type() -> str:
        return "Name"

    @classmethod
    def create_from_cloudformation_json(cls, name: str, resource: dict, account: str, region: str, **_: Any) -> "Macro":
        if (region, name) in cls.registered:
            raise ValidationError(message=f"{name} already exists")

        def call(event: dict) -> Any:
            function = lambda_backends[account][region].get_function(resource["Properties"]["FunctionName"])
            reply, log = runtime.invoke(function, event)
            cls.logs.append(log)
            return reply

        cls.registered[region, name] = call
        return cls(name)

    def delete(self, _account: str, region: str) -> None:
        del self.registered[region, self.physical_resource_id]


def parse(body: str) -> dict:
    return json.loads(body if body.lstrip().startswith("{") else json.dumps(cfn_yaml.loads(body), default=str))


def with_defaults(template: dict, given: dict[str, Any]) -> dict[str, str]:
    """The text of every parameter that the template declares."""
    declared = template.get("Parameters", {})
    if unknown := [name for name in given if name not in declared]:
        raise ValidationError(message=f"Parameters: [{', '.join(unknown)}] do not exist in the template")
    values = {name: given.get(name, declaration.get("Default")) for name, declaration in declared.items()}
    if missing := [name for name, value in values.items() if value is None]:
        raise ValidationError(message=f"Parameters: [{', '.join(missing)}] must have values")
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in values.items()}


@dataclass
class Transforms:
    account: str
    region: str

    def apply(self, template: dict, parameters: dict[str, str]) -> dict:
        """Snippets go first, deepest first; then what `Transform` lists, in order."""
        values = {name: self._value(template["Parameters"][name]["Type"], text) for name, text in parameters.items()}
        template = self._snippets(template, values)
        listed = template.pop("Transform", [])
        for entry in listed if isinstance(listed, list) else [listed]:
            if entry == SAM_TRANSFORM:
                translator = Translator({}, Parser(), boto_session=boto3.Session(region_name=self.region))
                template = translator.translate(template, values)
            else:
                template = self._call(entry if isinstance(entry, dict) else {"Name": entry}, template, values)
        self._check_pins(template, parameters)
        return template

    def _check_pins(self, template: dict, parameters: dict[str, str]) -> None:
        """A rule sees a list's members untrimmed here, which is the harder of the two ways in which AWS may do it."""
        values = {"AWS::Region": self.region, "AWS::AccountId": self.account}
        for name, text in parameters.items():
            values[name] = text.split(",") if "List" in template["Parameters"][name]["Type"] else text
        pins = {name: rule for name, rule in template.get("Rules", {}).items() if name.startswith(PIN)}
        if failed := refusals({"Rules": pins}, values):
            raise TransformError(f"Parameter validation failed: assertion error: {failed[0]}")

    def _value(self, kind: str, text: str) -> str | list[str]:
        if kind.startswith("AWS::SSM::Parameter::Value"):
            stored = ssm_backends[self.account][self.region].get_parameter(text)
            if stored is None:
                raise ValidationError(message=f"Unable to fetch parameters [{text}] from parameter store")
            text = stored.value
        return [item.strip() for item in text.split(",")] if "List" in kind else text

    def _snippets(self, node: Any, values: dict) -> Any:
        if isinstance(node, list):
            return [self._snippets(item, values) for item in node]
        if not isinstance(node, dict):
            return node
        siblings = {key: self._snippets(value, values) for key, value in node.items() if key != "Fn::Transform"}
        return self._call(node["Fn::Transform"], siblings, values) if "Fn::Transform" in node else siblings

    def _included(self, location: str) -> dict:
        """CloudFormation reads only S3, so a Location that was not uploaded fails."""
        if not location.startswith("s3://"):
            raise TransformError("Transform AWS::Include failed with: The location parameter is not a valid S3 uri.")
        bucket, _, key = location.removeprefix("s3://").partition("/")
        return parse(s3_backends[self.account]["aws"].get_object(bucket, key).value.decode())

    def _call(self, entry: dict, fragment: dict, values: dict) -> Any:
        if entry["Name"] == "AWS::Include":
            return fragment | self._included(entry["Parameters"]["Location"])
        transform_id = f"{self.account}::{entry['Name']}"
        macro = Macro.registered.get((self.region, entry["Name"]))
        if macro is None:
            raise TransformError(f"No transform named {transform_id} found.")
        request_id = str(uuid.uuid4())
        reply = macro(
            {
                "accountId": self.account,
                "region": self.region,
                "requestId": request_id,
                "transformId": transform_id,
                "fragment": fragment,
                "params": entry.get("Parameters", {}),
                "templateParameterValues": values,
            }
        )
        if not isinstance(reply, dict) or reply.get("requestId") != request_id or "status" not in reply:
            raise TransformError(f"Received malformed response from transform {transform_id}")
        if reply["status"].lower() != "success":
            ending = f"with: {reply['errorMessage']}" if reply.get("errorMessage") else "without an error message."
            raise TransformError(f"Transform {transform_id} failed {ending}")
        return reply["fragment"]
