"""A template as the rules look at it: the loops in its source, and the resources that they make."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, reduce
from typing import NamedTuple

from ...analysis.aws_transforms import source_path
from ...analysis.resolver import FALSE, TRUE, Resolver
from ...analysis.symbols import Symbol, reference
from ...core.diagnostics import ExpansionError, Fault, Path, abridged, nearest, shorten
from ...core.templates import children_of, descend, rewrite, section, transform_names
from ...core.values import Json
from ...engine.expansion import Expansion, Origin, apply_macros, macro_names
from ...engine.syntax.loops import COUNT, EXPANDED_SECTIONS, EXPLODE
from ...inputs.loader import Expanded
from ...reporting.findings import Finding
from .catalogue import RULES
from .written_loops import Data, WrittenLoops

MOST_TRIALS = 50  # For one question to the macro.
_MOST_LISTED = 8
LAUNCH_TEMPLATE = "AWS::EC2::LaunchTemplate"
_LAUNCHED_TYPES = ("AWS::EC2::Instance", "AWS::AutoScaling::AutoScalingGroup")
_LAUNCH_PLACES = (("LaunchTemplate",), ("MixedInstancesPolicy", "LaunchTemplate", "LaunchTemplateSpecification"))


class Resource(NamedTuple):
    """A resource of the result that may be created. `present` is `TRUE` or a symbol. Only a copy has an `origin`."""

    name: str
    body: dict[str, Json]
    present: Json
    origin: Origin | None

    @property
    def type(self) -> str:
        return str(self.body.get("Type"))

    @property
    def path(self) -> Path:
        return "Resources", self.name

    @property
    def properties(self) -> dict[str, Json]:
        return section(self.body, "Properties")


class Launch(NamedTuple):
    """A launch template or configuration. Unless `is_latest`, a version with other settings may be used."""

    source: Resource
    is_latest: bool


class Subject:
    """One traced expansion, with what the rules need to know of its source and its result. Nothing here calls AWS.

    `region` picks cfn-lint's schemas, which are slow to import and so can be done without. A nested stack has a name in
    `stack`, which keeps its resources and unknowns apart from those of other stacks, and its parent's `symbols` for the
    parameters whose text is not known.
    """

    def __init__(
        self,
        expanded: Expanded,
        macro_name: str | None,
        region: str | None = None,
        *,
        use_schemas: bool = True,
        stack: str = "",
        symbols: Mapping[str, Symbol] = {},
    ) -> None:
        self.expanded, self.document, self.expansion = expanded, expanded.document, expanded.expansion
        self.macro_name, self.region, self.use_schemas, self.stack = macro_name, region, use_schemas, stack
        self.macros = macro_names(self.document.tree, macro_name)
        self.has_only_samples = {*self.macros} <= {COUNT, EXPLODE}
        self.uses_macro = self.macros[0] in transform_names(self.document.tree) or self.expansion.loops > 0
        self.origins = self.expansion.origins
        self.known = expanded.values.offline() | self.expansion.values_used
        self.prefix = f"{stack}/" if stack else ""
        self.resolver = Resolver(
            self.expansion.template,
            {**self.known, **symbols}.get,
            (),
            stack=stack,
            refer=self._refer,
        )

    def _refer(self, name: str, attribute: str = "") -> Symbol:
        """An attribute such as a VPC's `VpcId` is the same as its `Ref`."""
        kind, _ = descend(self.expansion.template, ("Resources", name, "Type"))
        is_id = isinstance(kind, str) and kind.lower() + "id" == f"aws::ec2::{attribute.lower()}"
        return reference(self.prefix + name, "" if is_id else attribute)

    def nested(self, expanded: Expanded, stack: str, symbols: Mapping[str, Symbol]) -> "Subject":
        """The subject for one of the stacks below this root."""
        return Subject(
            expanded, self.macro_name, self.region, use_schemas=self.use_schemas, stack=stack, symbols=symbols
        )

    def written(self, place: Path) -> Json:
        """The node at this place of the source, or the last one on the way there."""
        return descend(self.document.tree, place)[0]

    def readers_of(self, data: Data) -> list[Json]:
        """The source of each entry that may read the data."""
        return [self.written(entry) for entry in self.loops.readers(data.place)]

    def made(self, path: Path) -> Json:
        """The node at this place of the result. In what one of AWS's transforms adds later, it is what was written."""
        node, missing = descend(self.expansion.template, path)
        return self.written(source_path(self.expansion, path)) if missing else node

    def is_changed(self, path: Path) -> bool:
        """Whether the macro had a hand in what stands at this place of the result."""
        return bool(self.written(source_path(self.expansion, path)) != self.made(path))

    def finding(self, rule: str, path: Path, cause: str, fix: str) -> Finding:
        """A finding at the source of a place in the result."""
        return RULES[rule].at(self.document, self.expansion.source_path(path), cause, fix)

    def at_row(self, finding: Finding, row: Path | None) -> Finding:
        """The finding, shown at the record's line. Its path still says where the template uses the value."""
        if row is None:
            return finding
        shown = self.document.finding(row, finding.cause, finding.fix)
        return shown._replace(severity=finding.severity, rule=finding.rule, path=finding.path, copy=finding.copy)

    def value_finding(self, rule: str, path: Path, cause: str, fix: str) -> Finding:
        """Like `finding`, for a fault in the value itself, which a record may have given."""
        return self.at_row(self.finding(rule, path, cause, fix), self.expansion.record_path(path))

    def value(self, node: Json) -> Json:
        """None if it cannot be resolved, which cfn-lint reports."""
        with suppress(Fault, RecursionError):
            return self.resolver.value(node)
        return None

    def holds(self, condition: Json) -> Json:
        """`TRUE`, `FALSE` or a symbol. No condition is `TRUE`, and one that cannot be resolved is `FALSE`."""
        with suppress(Fault, RecursionError):
            return TRUE if condition is None else self.resolver.condition(str(condition))
        return FALSE

    @cached_property
    def resources(self) -> dict[str, Resource]:
        resources = {}
        for name, body in section(self.expansion.template, "Resources").items():
            present = self.holds(body.get("Condition")) if isinstance(body, dict) else FALSE
            if present != FALSE:
                resources[name] = Resource(name, body, present, self.origins.get(("Resources", name)))
        return resources

    def in_effect(self, node: Json, path: Path) -> Iterator[tuple[Path, Json]]:
        """Like `walk`, without the branches of `Fn::If` that are not taken."""
        yield path, node
        match node:
            case {"Fn::If": [condition, then, otherwise]}:
                outcome = self.holds(condition)
                if outcome != FALSE:
                    yield from self.in_effect(then, (*path, "Fn::If", 1))
                if outcome != TRUE:
                    yield from self.in_effect(otherwise, (*path, "Fn::If", 2))
            case dict() | list():
                for step, child in children_of(node):
                    yield from self.in_effect(child, (*path, step))

    def nodes_in_effect(self) -> Iterator[tuple[Path, Json]]:
        """Those of the resources and outputs that may be created."""
        for part in ("Resources", "Outputs"):
            for name, entry in section(self.expansion.template, part).items():
                if isinstance(entry, dict) and self.holds(entry.get("Condition")) != FALSE:
                    yield from self.in_effect(entry, (part, name))

    def target(self, value: Json) -> Resource | None:
        """The resource of this stack that a resolved value is the ID or an attribute of."""
        if isinstance(value, Symbol) and value.exact and not value.parts:
            for found in value.references:
                if found.resource.startswith(self.prefix):
                    return self.resources.get(found.resource.removeprefix(self.prefix))
        return None

    @cached_property
    def launches(self) -> dict[str, Launch]:
        """By the name of an instance or Auto Scaling group, what in this template it is launched from."""
        templates = [resource for resource in self.resources.values() if resource.type == LAUNCH_TEMPLATE]
        named = {repr(self.value(each.properties.get("LaunchTemplateName"))): each for each in templates}
        named.pop(repr(None), None)
        launches = {}
        for name, resource in self.resources.items():
            if resource.type not in _LAUNCHED_TYPES:
                continue
            properties = self.value(resource.properties)
            if configuration := self.target(self.value(resource.properties.get("LaunchConfigurationName"))):
                launches[name] = Launch(configuration, True)
            for steps in _LAUNCH_PLACES:
                given = reduce(section, steps, properties)
                source = self.target(given.get("LaunchTemplateId")) or named.get(repr(given.get("LaunchTemplateName")))
                if source:
                    latest = reference(self.prefix + source.name, "LatestVersionNumber")
                    launches[name] = Launch(source, given.get("Version") == latest)
        return launches

    @cached_property
    def loops(self) -> WrittenLoops:
        return WrittenLoops(self.document.tree, self.macros)

    @cached_property
    def declared(self) -> set[str]:
        """The names of the source's parameters, resources and `Let` values."""
        return {*self.document.section("Parameters"), *self.document.section("Resources"), *self.loops.lets}

    def copies(self, place: Path) -> dict[str, Origin]:
        """The copies of the named loop at this place of the source, by name."""
        return {name: origin for (part, name), origin in self.origins.items() if (part, origin.loop) == place}

    def trial(self, source: Json, values: dict[str, Json]) -> Expansion | None:
        """The expansion of an edited source, or None if it has a fault."""
        with suppress(ExpansionError):
            return apply_macros(source, values, macro_name=self.macro_name)
        return None

    def trial_with(self, data: Data, changes: Mapping[Path, Json]) -> dict[str, Json] | None:
        """What `expanded_sections` would be with some nodes of the data replaced, or None if that has a fault."""

        def change(path: Path, node: Json) -> Json:
            return changes.get(path, node)

        if data.place[0] == "Parameters":
            text = json.dumps(rewrite(data.tree, change, data.place))
            trial = self.trial(self.document.tree, self.known | {str(data.place[1]): text})
        else:
            trial = self.trial(rewrite(self.document.tree, change), self.known)
        return _expanded_sections(trial) if trial else None

    @property
    def expanded_sections(self) -> dict[str, Json]:
        return _expanded_sections(self.expansion)


def _expanded_sections(expansion: Expansion) -> dict[str, Json]:
    return {name: expansion.template.get(name) for name in EXPANDED_SECTIONS}


def listed(names: list[str]) -> str:
    return abridged([shorten(name) for name in names], _MOST_LISTED)


def meant(word: str, choices: Iterable[str]) -> str | None:
    """The choice that the word is a slip of the hand for. It is stricter than the "did you mean" of an error.

    Many words of four letters are alike, as `prod` and `Prio` are, so among those only a swap counts.
    """
    as_long = [choice for choice in choices if abs(len(choice) - len(word)) <= 2]
    same_letters = [choice for choice in as_long if sorted(choice.lower()) == sorted(word.lower())]
    return nearest(word, same_letters) or nearest(word, as_long, 0.8)
