"""Gathers the two sides that `plan` compares, and warns of what neither shows."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from ....analysis.aws_transforms import check_size, has_other_macros
from ....analysis.differences import reads_latest_ssm
from ....analysis.nested import REMOTE, Call, Part, Templates, Unread
from ....analysis.serverless import TRANSFORM
from ....aws.client import AwsError
from ....aws.stacks import Stack, read_stack
from ....core.diagnostics import shorten
from ....core.parameters import is_secret, is_ssm
from ....core.templates import strings, transform_names, walk
from ....core.values import Json
from ....documents.document import Document
from ....documents.reader import read_template
from ....inputs.loader import Expanded, Loaded
from ....inputs.parameter_files import Given
from ....inputs.parameters import Previous, conceal, undeclared
from ....reporting.findings import Finding, InputError, gathering
from ....reporting.secrets import secret_parameters
from ...check.rules import transform_faults
from .deployed import Deployment
from .side import Follow, Live, Side, resolve

Edited = Mapping[str, Json]
Closed = Mapping[str, Unread]


@dataclass(frozen=True)
class Sides:
    """What a plan compares. `live` is set if the old side is a deployed stack."""

    old: Side
    new: Side
    _resolve_new: Callable[[Edited], Side]
    live: Live | None = None
    warnings: list[Finding] = field(default_factory=list)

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


def with_file(loaded: Loaded, path: str, overrides: tuple[Given, ...]) -> Sides:
    """The old template goes by the new one's samconfig, unless it has its own."""
    has_config = loaded.inputs.has_samconfig(path)
    before = (
        replace(loaded.inputs.load(path), aws=loaded.aws)
        if has_config
        else replace(loaded, document=read_template(path))
    )
    with gathering(before.warnings if has_config else ()) as warnings:
        declared = before.document.section("Parameters")
        if strangers := [given for given in overrides if given.name not in declared]:
            raise InputError(*(undeclared(given, before.document) for given in strangers))
        secrets = conceal(loaded.sources(overrides), loaded.document, before.document)
        old = before.expand(overrides=overrides, also_declared=loaded.document.section("Parameters"))
        warnings += old.warnings
        new = loaded.expand(also_declared=declared)
        warnings += new.warnings
        # A template on standard input has no folder, so it goes by the other one's.
        folder = os.path.dirname(loaded.document.name if path == "-" else path)
        templates = Templates(loaded.inputs.macro_name, stdin_folder=folder)
        root = templates.root(old, secrets)
        sides = _sides(templates, new, secrets, lambda _: (root, templates.follow))
        warnings += _faults(sides.new, loaded.inputs.macro_name)
        warnings += _shared_files(sides)
    return replace(sides, warnings=[*warnings, *_blind_spots(sides)])


def with_stack(loaded: Loaded, name: str) -> Sides:
    stack = read_stack(loaded.aws, name)
    with gathering() as warnings:
        if stack.status.endswith(("_IN_PROGRESS", "_FAILED")):
            cause = f"The stack is {stack.status}, so its resources may not match its template."
            warnings.append(stack.processed.warning(cause))
        secrets = conceal(loaded.sources(), loaded.document, stack.processed)
        inputs = replace(loaded.inputs, account_id=loaded.inputs.account_id or stack.account_id)
        stored, unread = _ssm_values_now(loaded, stack)
        warnings += unread
        new = _expanded_for(stack, replace(loaded, inputs=inputs), stored)
        warnings += new.warnings
        deployment = Deployment(loaded.aws, stack, inputs.macro_name)

        def old(peer: Side) -> tuple[Part, Follow]:
            return deployment.old_root(secrets, peer), partial(deployment.old_child, new=peer)

        sides = replace(_sides(deployment, new, secrets, old), live=deployment.live)
        warnings += _faults(sides.new, inputs.macro_name)
        if sides.new.unread:
            warnings += (
                _asking_for(name, loaded.document)._replace(severity="warning")
                for name in stack.marked
                if name in sides.new.assumed
            )
    return replace(sides, warnings=[*warnings, *_blind_spots(sides)])


def _expanded_for(stack: Stack, loaded: Loaded, stored: dict[str, str]) -> Expanded:
    try:
        return loaded.expand(previous=Previous(stack.previous_values, stored))
    except InputError as error:
        for name in set(stack.marked).difference(loaded.sources().chosen):
            if error.first_error.path == ("Parameters", name):
                raise InputError(_asking_for(name, loaded.document)) from None
        raise


def _asking_for(name: str, document: Document) -> Finding:
    cause = f"The stack gives {name} with a ?, which may stand for a character outside ASCII."
    return document.finding(("Parameters", name), cause, f"Loops need its real value: give it with -p {name}=VALUE.")


def _sides(
    templates: Templates, expanded: Expanded, secrets: Collection[str], old: Callable[[Side], tuple[Part, Follow]]
) -> Sides:
    """A nested stack that one side cannot read is closed on the other, so that its outputs are unknown on both.

    That can leave a sibling's loops unknown, and so it is repeated.
    """
    closed: dict[str, Unread] = {}
    list(templates.descendants(templates.root(expanded, secrets)))  # Refuses too large a tree before it is resolved.

    def resolve_new(edited: Edited) -> Side:
        return resolve(
            templates.root(expanded, secrets, edited), _closing(partial(templates.follow, edited=edited), closed)
        )

    while True:
        new = resolve_new({})
        root, follow = old(new)
        before = resolve(root, _closing(follow, closed))
        pairs = ((before, new), (new, before))
        lopsided = {name: why for one, other in pairs for name, why in one.unread.items() if name in other.stacks}
        if not lopsided:
            return Sides(before, new, resolve_new)
        closed |= lopsided


def _closing(follow: Follow, closed: Closed) -> Follow:
    def follow_open(call: Call) -> Part:
        part = follow(call)
        if why := closed.get(call.name):
            identity = REMOTE if why.identity == REMOTE else None
            raise Unread(why.reason, identity, bool(secret_parameters(part.document.tree)))
        return part

    return follow_open


def _ssm_values_now(loaded: Loaded, stack: Stack) -> tuple[dict[str, str], list[Finding]]:
    """An update reads Parameter Store afresh, so the stack's ResolvedValue is only the old value."""
    declared, values, warnings = loaded.document.section("Parameters"), {}, []
    for name, key in stack.parameters.items():
        if key and is_ssm(declared.get(name)) and not loaded.inputs.resolve_ssm:
            try:
                values[name] = loaded.aws.ssm_value(key)
            except AwsError as error:
                cause = f"The next value of parameter {name} is not known. {error.message}"
                warnings.append(loaded.document.warning(cause))
    return values, warnings


def _faults(new: Side, macro_name: str | None) -> Iterator[Finding]:
    """CloudFormation refuses loops that no macro expanded, but SAM drops them, and their copies would be removed."""
    for part in new.stacks.values():
        assert part.expanded and part.translation
        with part.faults():
            check_size(part.translation)
        faults = list(transform_faults(part.expanded, macro_name))
        if faults and TRANSFORM in transform_names(part.document.tree):
            raise InputError(*faults)
        yield from (fault._replace(severity="warning") for fault in faults)
        if part.name:
            yield from part.document.warnings


def _shared_files(sides: Sides) -> Iterator[Finding]:
    old, new = (
        {part.files[-1]: part.document.name for part in side.stacks.values()} for side in (sides.old, sides.new)
    )
    root = sides.new.stacks[""]
    if root.files != sides.old.stacks[""].files and (shared := [name for file, name in new.items() if file in old]):
        cause = f"Both templates nest the same files, so an edit to these is not seen: {_listed(shared)}."
        yield root.document.warning(cause, "Give --from a whole copy of the old folder, as `git worktree add` makes.")


def _blind_spots(sides: Sides) -> Iterator[Finding]:
    old, new = sides.old, sides.new
    warning = new.stacks[""].document.warning
    if names := sorted(old.assumed & new.assumed):
        fix = "If one changes, give it with -p Key=Value."
        yield warning(f"These parameters are not known, and are taken to stay the same: {', '.join(names)}.", fix)
    for part in new.stacks.values():
        if has_other_macros(part.template):
            yield part.document.warning("The template uses other macros, and what they make is not compared.")
    by_reason: dict[str, list[str]] = {}
    for name, why in new.unread.items():
        by_reason.setdefault(why.reason, []).append(name)
    for reason, names in by_reason.items():
        cause = f"The templates of these nested stacks are not compared: {_listed(names)}. In each case {reason}."
        yield warning(cause, "Plan each on its own.")
    if sides.live and not all(text.isascii() for part in new.stacks.values() for text in strings(part.template)):
        yield warning("CloudFormation returns ? for a character outside ASCII, so an edit to only those is not listed.")
    properties = [entry.properties for entry in new.resources.values()]
    if not sides.live and any(reads_latest_ssm(node) for _, node in walk(properties)):
        yield warning("{{resolve:ssm:...}} without a version is taken to stay the same.", "Add the version.")


def _listed(names: list[str]) -> str:
    return shorten(", ".join(names), 600)
