"""Follows a template's nested stacks, and finds the faults that lie between the stacks of that tree."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...analysis.nested.templates import (
    MOST_RESOURCES,
    Child,
    TooManyResources,
    nested_templates,
    without_marks,
)
from ...analysis.resolver import FALSE, TRUE
from ...analysis.symbols import Symbol
from ...core.diagnostics import Path, did_you_mean, shorten
from ...core.templates import descend, names_used, section
from ...core.values import Json
from ...inputs.constraints import violation
from ...reporting.findings import Finding, InputError
from .catalogue import RULES
from .limits import NEAR
from .mentions import Mentions
from .packaging import THROUGH_SAM, build_inputs
from .sharing import Stack, guards_of, values_across
from .subject import Resource, Subject, listed


class NestedStack(NamedTuple):
    """A nested stack's resource in its parent, and the template that it deploys."""

    parent: Subject
    resource: Resource
    child: Subject

    def path_of(self, parameter: str) -> Path:
        return *self.resource.path, "Properties", "Parameters", parameter


class Tree:
    """A template and its local nested templates, each expanded with the parameters that its stack passes.

    `errors` are the faults in the templates that could not be expanded. Make the tree before any finding on its root:
    the children tell which of the values that the root passes are secret.
    """

    def __init__(self, root: Subject) -> None:
        self.root = root
        self.stacks = {"": Stack(root)}
        self.calls: list[NestedStack] = []
        self.errors: list[InputError] = []
        try:
            children = list(nested_templates(root.expanded, root.macro_name))
        except TooManyResources as error:
            self.errors.append(InputError(*(finding._replace(rule="over-limit") for finding in error.findings)))
            return
        for child in children:
            if isinstance(child, InputError):
                self.errors.append(child)
            else:
                self._add(child)

    def findings(self) -> Iterator[Finding]:
        for call in self.calls:
            yield from _parameters(call)
            yield from self._one_build(call)
        yield from self._missing_outputs()
        yield from self._size()
        if len(self.stacks) > 1:
            yield from values_across(list(self.stacks.values()))

    def _add(self, child: Child) -> None:
        expanded = without_marks(child.expanded)
        above, _, logical_id = child.name.rpartition("/")
        parent = self.stacks[above]
        resource = parent.subject.resources.get(logical_id)
        if resource is None:  # An Fn::ForEach makes it.
            self.stacks[child.name] = Stack(self.root.nested(expanded, child.name, {}))
            return
        passed = _passed_values(parent.subject, resource) or {}
        symbols = {name: value for name, value in passed.items() if isinstance(value, Symbol) and not value.optional}
        subject = self.root.nested(expanded, child.name, symbols)
        is_copy = parent.is_copy or resource.origin is not None
        self.stacks[child.name] = Stack(subject, is_copy, parent.guards | guards_of(resource.present))
        self.calls.append(NestedStack(parent.subject, resource, subject))

    def _one_build(self, call: NestedStack) -> Iterator[Finding]:
        """`sam build` builds a looped nested stack once, and has no value for a parameter that the macro fills in."""
        parent = call.parent
        picking = self._picking_code(call.child)
        for name in _passed_values(parent, call.resource) or ():
            if name in picking and parent.is_changed(call.path_of(name)):
                cause = f"The macro fills in {name}, which picks the local code of {call.child.document.name}."
                cause += " The SAM CLI runs before it, and builds the same code whatever the value."
                fix = f"{THROUGH_SAM}, and ignore this rule."
                yield parent.finding("sam-sees-source", call.path_of(name), cause, fix)

    def _picking_code(self, subject: Subject) -> set[str]:
        """The parameters on which a local path or a build setting depends, in this stack or one below it."""
        template = subject.expansion.template
        paths = [each.path + path for each in subject.resources.values() for path in build_inputs(subject, each)]
        for call in self.calls:
            if call.parent is subject:
                paths += map(call.path_of, self._picking_code(call.child))
        nodes = [node for node, missing in (descend(template, path) for path in paths) if not missing]
        shared_code = section(section(template, "Globals"), "Function").get("CodeUri")
        code = subject.value(shared_code)
        if isinstance(code, str) and "://" not in code:
            nodes.append(shared_code)
        conditions = section(template, "Conditions")
        for node in nodes:  # It grows as it is read.
            mentions = Mentions(node)
            nodes += [conditions.pop(name) for name in list(conditions) if mentions.may_name("Conditions", name)]
        mentions = Mentions(nodes)
        return {name for name in section(template, "Parameters") if mentions.may_name("Parameters", name)}

    def _missing_outputs(self) -> Iterator[Finding]:
        by_parent: dict[Subject, dict[str, Subject]] = defaultdict(dict)
        for call in self.calls:
            if call.parent.uses_macro or call.child.uses_macro:
                by_parent[call.parent][call.resource.name] = call.child
        for parent, children in by_parent.items():
            uses = ((path, used) for path, node in parent.nodes_in_effect() for used in names_used(node))
            for path, used in uses:
                name, _, output = used.partition(".Outputs.")
                made = _other_outputs(children[name], output) if output and name in children else None
                if made is not None:
                    cause = f"{children[name].document.name} makes no output {shorten(output)} for {name}."
                    yield parent.finding("missing-output", path, cause, f"It makes: {listed(made) or 'none'}.")

    def _size(self) -> Iterator[Finding]:
        stacks = self.stacks.values()
        count = sum(len(stack.subject.resources) for stack in stacks)
        if count >= NEAR * MOST_RESOURCES and self.calls and any(stack.subject.origins for stack in stacks):
            cause = f"With its nested stacks this has {count:,} of the {MOST_RESOURCES:,} resources that AWS takes."
            fix = "Deploy some as stacks of their own now: moving a nested stack later deletes its resources."
            yield self.root.finding("near-limit", self.calls[0].resource.path, cause, fix)


def findings_in_root(root: Subject) -> Iterator[Finding]:
    """What the tree shows to be wrong in the root's own file, for the commands that report on one file."""
    tree = Tree(root)
    too_large = [finding for error in tree.errors for finding in error.findings if finding.rule == "over-limit"]
    # The limit may be passed in a nested template, where an editor would not show it.
    yield from (RULES["over-limit"].at(root.document, ("Resources",), each.cause, each.fix) for each in too_large)
    own_files = {root.document.name, *root.document.data_files}
    seen = set()
    for finding in tree.findings():
        place = finding.rule, finding.file, finding.line, finding.column
        if finding.file in own_files and place not in seen:
            seen.add(place)
            yield finding


def _other_outputs(child: Subject, wanted: str) -> list[str] | None:
    """The outputs that the child makes, if the wanted one is surely not among them."""
    outputs = section(child.expansion.template, "Outputs")
    made = [name for name in outputs if child.holds(section(outputs, name).get("Condition")) != FALSE]
    may_be_made = wanted in made or "${" in wanted or any(name.startswith("Fn::") for name in outputs)
    return None if may_be_made else made


def _passed_values(parent: Subject, stack: Resource) -> dict[str, Json] | None:
    """None if not even the names of a nested stack's parameters are known."""
    passed = parent.value(stack.properties.get("Parameters")) or {}
    return passed if isinstance(passed, dict) and "Fn::Transform" not in stack.properties else None


def _parameters(call: NestedStack) -> Iterator[Finding]:
    """A value that may be `AWS::NoValue` is neither one too many nor missing."""
    parent, stack, child = call.parent, call.resource, call.child.document
    passed = _passed_values(parent, stack)
    if stack.present != TRUE or passed is None:
        return
    declared = child.section("Parameters")
    place = (*stack.path, "Properties", "Parameters")
    for name, value in passed.items():
        if name not in declared and not (isinstance(value, Symbol) and value.optional):
            cause = f"{child.name} has no parameter {shorten(name)}."
            fix = did_you_mean(name, declared) or "Declare it there, or remove it here."
            yield parent.finding("nested-parameter", (*place, name), cause, fix)
            continue
        is_known = isinstance(value, str) and "{{" not in value
        if is_known and (fault := violation(name, declared[name], value)):
            cause = f"{fault[0].removesuffix('.')}, which {stack.name} passes to {child.name}."
            yield parent.value_finding("nested-parameter", (*place, name), cause, fault[1])
    missing = [name for name in declared if name not in passed and "Default" not in section(declared, name)]
    if missing:
        cause = f"{child.name} gets no value for {listed(missing)}."
        yield parent.finding("nested-parameter", place, cause, "Pass it here, or give it a Default there.")
