"""Applies the macro to a whole template as CloudFormation would: first to its snippets, then through `Transform`."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from ..core.diagnostics import Diagnostic, ExpansionError, Path
from ..core.limits import DEFAULT_LIMITS, Limits
from ..core.parameters import HowToGive, give_it
from ..core.templates import listed_transforms, rewrite, section, transform_names
from ..core.values import Json, as_list
from .run import Run
from .syntax.loops import COUNT, EXPLODE, MACRO_NAME
from .syntax.sam import SAM_TRANSFORM, wrong_order


class Origin(NamedTuple):
    """The loop that made a copy. `counts` is whether all its levels are counts."""

    loop: str
    keys: tuple[str, ...]
    counts: bool


class Invocation(NamedTuple):
    """One call of the macro. `path` is a snippet's place, and `handed` the `Parameters` of its `Fn::Transform`."""

    macro_name: str
    path: Path
    fragment: Json
    handed: Json


class Expansion:
    """The result of one or more runs. `values_used` holds the parameters that shaped it."""

    def __init__(self, template: Json) -> None:
        self.template = template
        self._runs: list[tuple[Run, Path, Json]] = []

    def add(self, run: Run, path: Path = ()) -> Json:
        """Expands the fragment that stands at `path`."""
        try:
            result = run.expand()
        except ExpansionError as error:
            raise ExpansionError(self._in_source(fault, path) for fault in error.diagnostics) from None
        self._runs.append((run, path, result))
        return result

    @property
    def invocations(self) -> list[Invocation]:
        return [Invocation(run.macro_name, path, run.context.fragment.tree, run.handed) for run, path, _ in self._runs]

    @property
    def loops(self) -> int:
        return sum(run.loop_count for run, _, _ in self._runs)

    @property
    def values_used(self) -> dict[str, Json]:
        return {name: value for run, _, _ in self._runs for name, value in run.context.parameters.used.items()}

    @property
    def origins(self) -> dict[tuple[str, str], Origin]:
        return {
            (section.name, name): Origin(loop.name, copy.keys, loop.counts)
            for run, _, _ in self._runs
            for section in run.context.sections.values()
            for name, (loop, copy) in section.copies.items()
        }

    def source_path(self, path: Path) -> Path:
        """Where a place in the result was written. It may go deeper than the source does."""
        for run, start, result in reversed(self._runs):
            path = _traced_back(run, start, result, path)
        return path

    def record_path(self, path: Path) -> Path | None:
        """Where the record's field is written that a scalar of the result came from, if one did."""
        found = None
        for run, start, result in reversed(self._runs):
            trace = run.context.trace
            if found is None and trace and path[: len(start)] == start:
                found = trace.record_path(result, path[len(start) :])
                if found:
                    path = start + run.context.fragment.own_path(found)
                    continue
            path = _traced_back(run, start, result, path)
        return path if found else None

    def _in_source(self, fault: Diagnostic, start: Path) -> Diagnostic:
        row = self.source_path(start + fault.row) if fault.row else ()
        return fault._replace(path=self.source_path(start + fault.path), row=row)


def _traced_back(run: Run, start: Path, result: Json, path: Path) -> Path:
    """Takes a path back through one run, whose fragment stood at `start`."""
    trace = run.context.trace
    if trace is None or path[: len(start)] != start:
        return path
    return start + run.context.fragment.own_path(trace.source_path(result, tuple(path[len(start) :])))


def apply_macros(
    template: Json,
    values: Mapping[str, Json],
    *,
    macro_name: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
    trace: bool = False,
    how_to_give: HowToGive = give_it,
) -> Expansion:
    """A template that does not list the macro is expanded as if it did, unless it has snippets that name it."""
    if not isinstance(template, dict):
        raise ExpansionError([Diagnostic((), "It is not a mapping.", "Start it with sections such as Resources.")])
    expansion = Expansion(template)
    names = macro_names(template, macro_name)
    _check_order(template, names)
    run = partial(Run, values=values, limits=limits, trace=trace, how_to_give=how_to_give)
    whole = run(template, macro_name=names[0])  # This refuses a template that is too deep to walk.
    declared = whole.context.parameters.declarations

    def expand_snippet(path: Path, node: Json) -> Json:
        if not (isinstance(node, dict) and "Fn::Transform" in node):
            return node
        transforms = as_list(node["Fn::Transform"])
        for transform, name in zip(transforms, listed_transforms(transforms), strict=True):
            if name in possible_names(macro_name) and isinstance(node, dict):
                fragment = _without(node, "Fn::Transform", [name])
                handed = section(transform, "Parameters")
                node = expansion.add(run(fragment, macro_name=name, declared=declared, handed=handed), path)
        return node

    result = rewrite(template, expand_snippet)
    if result is not template:
        names = [name for name in names if name in transform_names(template)]
    for name in names:
        is_unchanged = result is template and name == names[0]
        result = expansion.add(whole if is_unchanged else run(result, macro_name=name))
    expansion.template = _without(result, "Transform", names) if isinstance(result, dict) else result
    return expansion


def _check_order(template: Json, names: list[str]) -> None:
    listed = transform_names(template)
    if SAM_TRANSFORM not in listed:
        return
    before_sam = listed[: listed.index(SAM_TRANSFORM)]
    for name in names:
        if name in listed and name not in (*before_sam, COUNT, EXPLODE):
            fault = wrong_order(f"It lists {SAM_TRANSFORM} before {name}.", name)
            raise ExpansionError([Diagnostic(("Transform",), fault.cause, fault.fix)])


def possible_names(macro_name: str | None) -> list[str]:
    """The names by which a template may call the macro."""
    return [macro_name] if macro_name else [MACRO_NAME, COUNT, EXPLODE]


def macro_names(template: Mapping[str, Json], macro_name: str | None) -> list[str]:
    """The names to expand the template under, in order."""
    possible = possible_names(macro_name)
    return list(dict.fromkeys(name for name in transform_names(template) if name in possible)) or possible[:1]


def _without(node: dict[str, Json], key: str, names: list[str]) -> dict[str, Json]:
    """The node without these macros under `key`, and without the key if no other transform is left."""
    listed = as_list(node.get(key))
    others = [transform for transform, name in zip(listed, listed_transforms(listed), strict=True) if name not in names]
    if len(others) == len(listed):
        return node
    return {name: others if name == key else value for name, value in node.items() if others or name != key}
