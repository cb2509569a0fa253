"""Runs `check`'s own rules on one expanded template, for `check`, `count-macro-lint` and `expand`."""

from collections.abc import Iterator
from contextlib import suppress

from ...core.diagnostics import Fault
from ...inputs.loader import Expanded
from ...reporting.findings import Finding, InputError
from .catalogue import is_ignored
from .limits import dynamic_references, empty_policies, policy_sizes, resource_count
from .nesting import findings_in_root
from .packaging import misread_by_sam, modules, per_copy_paths, yaml_aliases
from .reach import left_as_data, stray_expressions, stray_loops, transform_faults, unfilled_placeholders
from .records import unread_fields, unused_entries
from .sharing import shared_values
from .signals import misdirected_signals, signal_counts, stale_names
from .slips import near_variables, texts_as_lists
from .spellings import retyped_items, retyped_keys
from .subject import Subject
from .trials import outer_pairings, unmatched_keeps

__all__ = ["findings_for_expand", "own_findings", "transform_faults"]

_RULES = (
    *(left_as_data, stray_loops, stray_expressions, unfilled_placeholders),
    *(unread_fields, unused_entries, retyped_items, retyped_keys),
    *(near_variables, texts_as_lists, outer_pairings, unmatched_keeps),
    *(shared_values, stale_names, misdirected_signals, signal_counts),
    *(empty_policies, policy_sizes, resource_count, dynamic_references),
    *(per_copy_paths, misread_by_sam, modules, yaml_aliases),
)
_SEVERAL_IN_ONE_PLACE = ("near-variable", "stale-name", "outer-pairing", "unread-field")
_SAME_CLASH = {"shared-value": "shared-name", "contested-value": "shared-name"}
_MENDED_BY_EXPANDING = ("per-copy-path", "sam-sees-source", "module", "yaml-alias")
_WRONG_IN_SILENCE = ("unread-field", "retyped-item", "out-of-reach")


def own_findings(subject: Subject) -> Iterator[Finding]:
    """Each finding is at a source path, under one of `RULES`. Nested files are not read."""
    yield from transform_faults(subject.expanded, subject.macro_name)
    seen = set()
    for rule in _RULES:
        with suppress(Fault):  # Text that is nested too deeply to read, in a part that the macro left alone.
            for finding in rule(subject):
                # What the copies of a loop have in common is said of the first.
                kind = _SAME_CLASH.get(finding.rule, finding.rule)
                key = finding.path, finding.file, finding.line, finding.cause if kind in _SEVERAL_IN_ONE_PLACE else kind
                if key not in seen:
                    seen.add(key)
                    yield finding


def findings_for_expand(expanded: Expanded, macro_name: str | None) -> list[Finding]:
    """Warnings on a traced expansion that is about to be written. Raises `InputError` if it is wrong.

    Only a fault that would deploy in silence is an error, since AWS refuses the others. cfn-lint is slow to import, so
    its schemas are not used, and its configuration is read only if there is a finding.
    """
    subject = Subject(expanded, macro_name, use_schemas=False)
    found = [*findings_in_root(subject), *own_findings(subject)]
    found = [finding for finding in found if finding.rule not in _MENDED_BY_EXPANDING]
    if not found:
        return []
    from cfnlint.config import ConfigMixIn

    with suppress(Exception):  # `check` reports a configuration that cfn-lint cannot read, with whatever it raises.
        config = ConfigMixIn([])
        config.set_template_args(expanded.document.tree)
        found = [finding for finding in found if not is_ignored(finding, expanded.document, config)]
    found = [each if each.rule in _WRONG_IN_SILENCE else each._replace(severity="warning") for each in found]
    if any(finding.severity == "error" for finding in found):
        raise InputError(*found)
    return found
