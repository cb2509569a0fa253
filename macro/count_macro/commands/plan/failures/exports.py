"""The exports that an update changes or removes. CloudFormation refuses both while another stack imports one."""

from collections.abc import Iterator
from typing import NamedTuple

from ....analysis.resolver import TRUE
from ....analysis.symbols import Symbol, parts_of
from ....aws.client import AwsRefusal
from ....core.diagnostics import shorten
from ....core.values import Json
from ..changes import ChangeSet
from ..replacement.side import Entry, output_label, stack_of
from .failure import UpdateFailure


class _Export(NamedTuple):
    """An export of the old side that changes or `goes`. `output` is its output's full name."""

    output: str
    entry: Entry
    goes: bool
    is_sure: bool

    @property
    def verb(self) -> str:
        if self.is_sure:
            return "goes" if self.goes else "changes"
        return "may go" if self.goes else "may change"


def imported_exports(changes: ChangeSet) -> Iterator[UpdateFailure]:
    live = changes.sides.live
    if live is None:
        return
    for export in _touched(changes):
        stack, _, output = export.output.rpartition("/")
        name = live.stacks[stack].exports.get(output)
        if name is None:  # Its condition was false.
            continue
        place = output_label(export.output)
        event = f"{'Its export' if export.entry.secret else f'The export {name}'} {export.verb}"
        try:
            importers = live.importers(name)
        except AwsRefusal:
            reason = f"{event}, and it is not known whether a stack imports it."
            yield UpdateFailure(place, False, reason, "Allow cloudformation:ListImports, and plan again.")
            continue
        if importers:
            reason = f"{event}, while it is imported by {shorten(', '.join(importers), 300)}."
            fix = "Add an export under a new name, move each importer to it, and remove the old one after that."
            yield UpdateFailure(place, export.is_sure, reason, fix)


def moved_exports(changes: ChangeSet) -> Iterator[UpdateFailure]:
    """An export that passes from one stack of the tree to another is still taken when the other asks for it."""
    old, new = changes.sides.old, changes.sides.new
    holders = {_name(entry): stack_of(output) for output, entry in old.all_outputs.items() if _name(entry)}
    for output, entry in new.all_outputs.items():
        stack = stack_of(output)
        holder = holders.get(_name(entry), stack)
        was_exported = output in old.all_outputs and _name(old.all_outputs[output]) == _name(entry)
        if holder != stack and not was_exported:
            certain = holder not in new.stacks and entry.present == TRUE
            reason = f"It takes its export name from {holder or 'the root stack'}, and an update deletes last."
            fix = "Choose another name, or remove the old export in an update of its own first."
            yield UpdateFailure(output_label(output), certain, reason, fix)


def assumed_of_exports(changes: ChangeSet) -> Iterator[str]:
    """Without a stack, nothing tells who imports an export."""
    if not changes.sides.live:
        listed = ", ".join(f"{_label(export)} {export.verb}" for export in _touched(changes))
        if listed:
            yield f"No other stack imports these exports, or the update would fail: {shorten(listed, 1000)}."


def _touched(changes: ChangeSet) -> Iterator[_Export]:
    """An export is known by its name, so it may pass from one output to another."""
    old, new = changes.sides.old, changes.sides.new
    exported = {_name(entry): entry for entry in new.all_outputs.values()}
    for output, before in old.all_outputs.items():
        name = _name(before)
        if name is None:
            continue
        after = exported.get(name)
        if after is None:
            is_unknown = any(isinstance(each, Symbol) for each in (name, *exported))
            yield _Export(output, before, True, output not in new.all_outputs or not is_unknown)
        elif after.present not in (TRUE, before.present):
            yield _Export(output, before, True, False)
        elif found := changes.differ([name, before.attributes.get("Value")], [name, after.attributes.get("Value")]):
            yield _Export(output, before, False, any(difference.sure for difference in found))


def _name(output: Entry) -> Json:
    export = output.attributes.get("Export")
    name = export.get("Name") if isinstance(export, dict) else None
    return name if isinstance(name, str | Symbol) else None


def _label(export: _Export) -> str:
    """The export's name as far as it is known and may be shown."""
    name = _name(export.entry)
    if isinstance(name, str) and not export.entry.secret:
        return name
    known = "".join(part if isinstance(part, str) else "*" for part in parts_of(name))
    return f"{'*' if export.entry.secret else known} (the output {export.output})"
