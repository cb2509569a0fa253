"""Resolves the two sides that `plan` compares. `old_file` and `old_stack` say where the old one comes from."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial

from ....analysis.aws_transforms import check_size
from ....analysis.nested.calls import Call
from ....analysis.nested.parts import REMOTE, Part, Unread
from ....analysis.nested.templates import Templates
from ....core.parameters import is_secret
from ....core.templates import transform_names
from ....core.values import Json
from ....engine.syntax.sam import SAM_TRANSFORM
from ....inputs.loader import Expanded
from ....inputs.project import Subject
from ....reporting.findings import Finding, InputError, gathering
from ....reporting.secrets import secret_parameters
from ...check.rules import transform_faults
from .live import Live
from .side import Follow, Side, resolve

Edited = Mapping[str, Json]
Old = Callable[[Side], tuple[Part, Follow]]  # Given the new side: the old root, and the way to its children.
Closed = Mapping[str, Unread]


@dataclass(frozen=True)
class Sides:
    """What a plan compares. The `old` side of a new stack is empty."""

    old: Side
    new: Side
    _resolve_new: Callable[[Edited], Side]
    live: Live | None = None  # Set if the old side is a deployed stack.
    heading: str = ""  # The plan's first line.
    warnings: list[Finding] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    unexpanded: list[tuple[str, Finding]] = field(default_factory=list)  # Loops that no macro would expand, by stack.
    shares: Callable[[str], bool] = lambda _: False  # Whether both sides read a path from the same, present file.
    trusted: Collection[str] = ()  # The other macros that are said to leave resources alone.
    spent: Counter[Subject] = field(default_factory=Counter)  # What the old side's count-macro.toml had approved.

    @property
    def region(self) -> str | None:
        region: str | None = self.new.stacks[""].lookup("AWS::Region")
        return region

    def loops_over_secrets(self, stack: str) -> bool:
        """Loops cannot read a NoEcho parameter, except in a snippet, or where only the other side has it as NoEcho."""
        for part in (side.stacks[stack] for side in (self.old, self.new) if stack in side.stacks):
            if part.expanded:
                read: Collection[str] = part.expanded.expansion.values_used
            else:  # A deployed root does not tell which parameters its loops read.
                declared = {} if stack else part.document.section("Parameters")
                read = [name for name in declared if not is_secret(declared[name])]
            if any(name in read for name in part.secrets):
                return True
        return False

    def edited(self, trees: Edited) -> Side:
        """The new side with these trees in place of the documents of those names. Raises `InputError`."""
        return self._resolve_new(trees)


def resolve_both(
    templates: Templates, expanded: Expanded, secrets: Collection[str], macro_name: str | None, old: Old | None = None
) -> Sides:
    """Without `old`, the stack is new.

    A nested stack that one side cannot read is closed on the other, so that its outputs are unknown on both. That can
    leave a sibling's loops unknown, and so it is repeated.
    """
    closed: dict[str, Unread] = {}

    def resolve_new(edited: Edited) -> Side:
        follow = partial(templates.follow, edited=edited)
        return resolve(templates.root(expanded, secrets, edited), _closing(follow, closed))

    with gathering(expanded.warnings) as warnings:
        # This refuses too large a tree before it is resolved.
        list(templates.descendants(templates.root(expanded, secrets)))
        while True:
            new = resolve_new({})
            before = Side()
            if old:
                root, follow = old(new)
                before = resolve(root, _closing(follow, closed))
            pairs = ((before, new), (new, before))
            lopsided = {name: why for one, other in pairs for name, why in one.unread.items() if name in other.stacks}
            if not lopsided:
                break
            closed |= lopsided
        warnings += (warning for part in new.stacks.values() if part.name for warning in part.document.warnings)
        unexpanded = [(name, fault) for name, part in new.stacks.items() for fault in _faults(part, macro_name)]
    return Sides(before, new, resolve_new, warnings=warnings, unexpanded=unexpanded)


def _closing(follow: Follow, closed: Closed) -> Follow:
    def follow_open(call: Call) -> Part:
        part = follow(call)
        if why := closed.get(call.name):
            identity = REMOTE if why.identity == REMOTE else None
            raise Unread(why.reason, identity, bool(secret_parameters(part.document.tree)))
        return part

    return follow_open


def _faults(part: Part, macro_name: str | None) -> list[Finding]:
    """CloudFormation refuses loops that no macro expanded, but SAM drops them, and their copies would be removed."""
    assert part.expanded and part.translation
    with part.faults():
        check_size(part.translation)
    faults = list(transform_faults(part.expanded, macro_name))
    if faults and SAM_TRANSFORM in transform_names(part.document.tree):
        raise InputError(*faults)
    return faults
