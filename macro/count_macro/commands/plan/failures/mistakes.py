"""Finds what an edit has broken between resources or stacks, so that CloudFormation would refuse it.

A mistake that the old side has too is left out: that stack was deployed, so something unseen makes up for it.
"""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from ....analysis.resolver import TRUE
from ....analysis.symbols import Symbol, references_in
from ....core.diagnostics import shorten
from ....core.templates import section
from ....inputs.constraints import violation
from ..replacement.both_sides import Sides
from ..replacement.side import Side
from .failure import UpdateFailure
from .references import depends_on


def new_mistakes(sides: Sides) -> Iterator[UpdateFailure]:
    for find in (_nested_parameters, _cycle, _repeated_exports):
        found = list(find(sides.new))
        before = set(find(sides.old)) if found else set()
        yield from (each for each in found if each not in before)


def _nested_parameters(side: Side) -> Iterator[UpdateFailure]:
    """A value that may be `AWS::NoValue` is neither one too many nor missing. No value is shown: it may be secret."""
    for name, part in side.stacks.items():
        entry = side.resources.get(name)
        if entry is None:
            continue
        passed, declared = section(entry.properties, "Parameters"), section(part.template, "Parameters")
        certain = entry.present == TRUE and not side.transforms[name]
        for key, value in passed.items():
            if key not in declared and not (isinstance(value, Symbol) and value.optional):
                reason = f"It passes {shorten(key)}, which its template does not declare."
                yield UpdateFailure(name, certain, reason, "Declare the parameter there, or remove it here.")
            elif isinstance(value, str) and "{{" not in value and violation(key, declared[key], value):
                reason = f"It passes a value that its template does not allow for {shorten(key)}."
                yield UpdateFailure(name, certain, reason, "Pass another value, or allow this one there.")
        for key in declared:
            if key not in passed and "Default" not in section(declared, key):
                reason = f"It passes no value for {shorten(key)}, which its template needs."
                yield UpdateFailure(name, certain, reason, "Pass it here, or give it a Default there.")


def _cycle(side: Side) -> Iterator[UpdateFailure]:
    """Where a parameter has no value, a condition on it may break the cycle."""
    needs = {}
    for name, entry in sorted(side.resources.items()):
        referred = {found.resource for found in references_in(entry.properties)}
        needs[name] = sorted(referred.union(depends_on(name, entry)))
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        names = error.args[1][::-1]
        reason = f"It waits for itself: {shorten(' needs '.join(names), 600)}."
        yield UpdateFailure(names[0], not side.assumed, reason, "Remove one of these references or DependsOn.")


def _repeated_exports(side: Side) -> Iterator[UpdateFailure]:
    first: dict[str | Symbol, str] = {}
    for output, entry in side.all_outputs.items():
        name = section(entry.attributes, "Export").get("Name")
        if entry.present == TRUE and isinstance(name, str | Symbol) and first.setdefault(name, output) != output:
            stack, _, own = output.rpartition("/")
            reason = f"Its export has the same name as that of the output {first[name]}."
            yield UpdateFailure(f"{stack}/Outputs.{own}".removeprefix("/"), True, reason, "Give it another name.")
