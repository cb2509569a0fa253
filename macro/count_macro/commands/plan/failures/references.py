"""Finds references to a resource, or to a nested stack's output, that the new side does not make."""

from collections.abc import Iterator

from ....analysis.resolver import TRUE
from ....analysis.symbols import Reference, Symbol
from ....core.templates import walk
from ..changes import ChangeSet
from ..replacement.side import Entry, Side, output_label, stack_of
from .failure import UpdateFailure


def dangling_references(changes: ChangeSet) -> Iterator[UpdateFailure]:
    """One that dangles on the old side too is left out: that stack was deployed, so something unseen provides it."""
    old, new = changes.sides.old, changes.sides.new
    before = {(name, target) for name, _, target, _ in _dangling(old)}
    for name, entry, target, is_used in _dangling(new):
        if (name, target) in before:
            continue
        has_transforms = bool(new.transforms[stack_of(target.resource)])
        if has_transforms and target.resource not in old.resources:
            continue
        certain = is_used and entry.present == TRUE and not has_transforms
        if target.resource in new.stacks:
            missing = f"the output {target.attribute.removeprefix('Outputs.')} of {target.resource}"
        else:
            missing = target.resource
        why = "whose condition is false" if target.resource in new.switched_off else "which the template does not make"
        yield UpdateFailure(
            name, certain, f"It refers to {missing}, {why}.", "Remove the reference, or keep its target."
        )


def depends_on(name: str, entry: Entry) -> list[str]:
    """The full names in a resource's `DependsOn`."""
    prefix = name[: name.rfind("/") + 1]
    return [prefix + other for other in entry.attributes.get("DependsOn", ()) if isinstance(other, str)]


def _dangling(side: Side) -> Iterator[tuple[str, Entry, Reference, bool]]:
    """Each user with what it lacks, and whether that is surely used.

    A value that is passed to a nested stack is reported where it is written.
    """
    outputs = {output_label(name): entry for name, entry in side.all_outputs.items()}
    for name, entry in (side.resources | outputs).items():
        targets: dict[Reference, bool] = {}
        for _, node in walk([entry.properties, entry.attributes]):
            for found in node.references if isinstance(node, Symbol) else ():
                if found.resource not in side.resources:
                    target = Reference(found.resource, "")
                    targets[target] = targets.get(target) or node.exact or found.resource not in side.switched_off
                elif found.resource in side.stacks and found.attribute.startswith("Outputs."):
                    targets[found] = True  # An output that exists has been resolved to its value.
        for other in depends_on(name, entry):
            if other not in side.resources:
                targets.setdefault(Reference(other, ""), other not in side.switched_off)
        for target, is_used in sorted(targets.items()):
            if stack_of(target.resource) == stack_of(name):
                yield name, entry, target, is_used
