"""What deployed stacks show beyond their templates."""

from dataclasses import dataclass, field

from ....analysis.symbols import Symbol
from ....aws.client import Aws, AwsRefusal
from ....aws.stacks import Resource, Stack, importers, retained
from ....core.values import Json


@dataclass
class Live:
    """The facts about a deployed stack and those nested in it. Stacks and resources go by their full names.

    `resources` are those that exist, and `values` what some symbols came to. `doubts` says of a resource why the old
    side may not show it as it is, and `made_by_others` why the new side may still have it without showing it.
    """

    aws: Aws
    stacks: dict[str, Stack] = field(default_factory=dict)
    resources: set[str] = field(default_factory=set)
    values: dict[Symbol, Json] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    made_by_others: dict[str, str] = field(default_factory=dict)
    _retained: dict[str, dict[str, Resource]] = field(default_factory=dict)

    def importers(self, export: str) -> list[str]:
        return importers(self.aws, export)

    def retained(self, stack: str) -> dict[str, Resource]:
        """What earlier updates of a stack have retained, by logical ID, as far as its events may be read."""
        if stack not in self._retained:
            try:
                self._retained[stack] = retained(self.aws, self.stacks[stack]) if stack in self.stacks else {}
            except AwsRefusal:
                self._retained[stack] = {}
        return self._retained[stack]
