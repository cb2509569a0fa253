"""What becomes of a template's includes when its expansion is written to a file."""

from contextlib import suppress

from ..core.diagnostics import ExpansionError
from ..core.values import Json, encode
from ..documents.document import Include
from ..engine.expansion import apply_macros
from ..reporting.findings import Finding
from .includes import inlined
from .loader import Expanded


def unread_entries(expanded: Expanded) -> list[Finding]:
    """The includes that were not read, and may hold what the macro would have used.

    Whole entries may be loops, a part of a loop may use its variable, and a part of a mapping may override a value.
    """
    loops = {(section, origin.loop) for (section, _), origin in expanded.expansion.origins.items()}
    return [
        warning
        for warning in expanded.document.unread
        if "Fn::Transform" in warning.path[:3] or warning.path[0] == "Mappings" or warning.path[:2] in loops
        if warning not in expanded.warnings
    ]


def with_needed_includes(expanded: Expanded, macro_name: str | None) -> tuple[Json, dict[str, Json]]:
    """The result, and the values that shaped it. An include stays as written if the result is the same that way."""
    whole, includes = expanded.expansion, expanded.document.includes
    result, needed = whole.template, list(includes)
    groups: dict[str, list[Include]] = {}
    for include in includes:
        groups.setdefault(encode(include.call), []).append(include)
    for group in groups.values():
        fewer = [include for include in needed if include.call != group[0].call]
        with suppress(ExpansionError):
            source = inlined(expanded.document.written.tree, fewer)
            trial = apply_macros(source, expanded.values, macro_name=macro_name).template
            if inlined(trial, includes) == whole.template:
                result, needed = trial, fewer
    used = {name: value for include in needed for name, value in include.values_used.items()}
    return result, whole.values_used | used
