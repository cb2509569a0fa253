"""A stack on the emulator: deployed by the SAM CLI, and inspected through boto3."""

from dataclasses import dataclass

from tests.support.emulator.sam import Sam
from tests.support.emulator.server import Emulator


@dataclass
class Stack:
    name: str
    template: str
    sam: Sam
    emulator: Emulator

    def deploy(self, status: int = 0, **parameters: object) -> str:
        options = ["--template-file", self.template, "--stack-name", self.name]
        return self.sam.run("deploy", *options, status=status, **parameters)

    def ids(self, prefix: str = "") -> dict[str, str]:
        """Physical IDs by logical ID."""
        resources = self.emulator.client("cloudformation").list_stack_resources(StackName=self.name)
        return {
            resource["LogicalResourceId"]: resource["PhysicalResourceId"]
            for resource in resources["StackResourceSummaries"]
            if resource["LogicalResourceId"].startswith(prefix)
        }

    def processed(self) -> dict:
        client = self.emulator.client("cloudformation")
        return client.get_template(StackName=self.name, TemplateStage="Processed")["TemplateBody"]

    def reuse_template(self, **changes: object) -> None:
        """What "Use existing template" does in the console."""
        parameters = [
            {"ParameterKey": name, "ParameterValue": str(changes[name])}
            if name in changes
            else {"ParameterKey": name, "UsePreviousValue": True}
            for name in self.processed()["Parameters"]
        ]
        client = self.emulator.client("cloudformation")
        client.update_stack(StackName=self.name, UsePreviousTemplate=True, Parameters=parameters)

    def outputs(self) -> dict[str, str]:
        [stack] = self.emulator.client("cloudformation").describe_stacks(StackName=self.name)["Stacks"]
        return {output["OutputKey"]: output["OutputValue"] for output in stack["Outputs"]}
