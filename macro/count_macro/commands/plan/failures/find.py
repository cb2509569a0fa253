"""Gathers all the reasons for which an update would fail."""

from ..changes import ChangeSet
from .apis import unserved_methods
from .clashes import clashes
from .exports import imported_exports, moved_exports
from .failure import UpdateFailure
from .mistakes import new_mistakes
from .references import dangling_references
from .refusals import refused_changes
from .stacks import unexpanded_loops, unfit_stacks


def find_failures(changes: ChangeSet) -> list[UpdateFailure]:
    return [
        *unfit_stacks(changes.sides),
        *unexpanded_loops(changes.sides),
        *imported_exports(changes),
        *moved_exports(changes),
        *refused_changes(changes),
        *dangling_references(changes),
        *new_mistakes(changes.sides),
        *clashes(changes),
    ]


def update_warnings(changes: ChangeSet) -> list[tuple[str, str]]:
    """The cause and the fix of each thing that would succeed, but not do what was meant."""
    return list(unserved_methods(changes))
