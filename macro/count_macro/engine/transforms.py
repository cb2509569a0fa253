"""Applies the macro to a whole template as CloudFormation would: first to its snippets, then through `Transform`."""

from collections.abc import Mapping
from typing import NamedTuple

from .compatibility import COUNT, EXPLODE, MACRO_NAME
from .diagnostics import Diagnostic, ExpansionError, Path
from .driver import expand_fragment
from .limits import DEFAULT_LIMITS, Limits
from .run import Run
from .values import Json


class Origin(NamedTuple):
    """The loop that made a copy. `counts` is whether all its levels are counts."""

    loop: str
    keys: tuple[str, ...]
    counts: bool


class Expansion:
    """The result of one or more runs. `values_used` holds the parameters that shaped it."""

    def __init__(self, template: Json) -> None:
        self.template = template
        self._runs: list[tuple[Run, Path, Json]] = []

    def add(self, run: Run, path: Path = ()) -> Json:
        """Expands the fragment that stands at `path`."""
        try:
            result = expand_fragment(run)
        except ExpansionError as error:
            found = (fault._replace(path=self.source_path(path + fault.path)) for fault in error.diagnostics)
            raise ExpansionError(found) from None
        self._runs.append((run, path, result))
        return result

    @property
    def loops(self) -> int:
        return sum(run.loop_count for run, _, _ in self._runs)

    @property
    def values_used(self) -> dict[str, Json]:
        return {name: value for run, _, _ in self._runs for name, value in run.parameters.used.items()}

    @property
    def origins(self) -> dict[tuple[str, str], Origin]:
        return {
            (section.name, name): Origin(loop.name, copy.keys, loop.counts)
            for run, _, _ in self._runs
            for section in run.sections.values()
            for name, (loop, copy) in section.copies.items()
        }

    def source_path(self, path: Path) -> Path:
        """Where a place in the result was written. It may go deeper than the source does."""
        for run, start, result in reversed(self._runs):
            trace = run.trace
            if trace and path[: len(start)] == start:
                path = start + run.fragment.own_path(trace.source_path(result, tuple(path[len(start) :])))
        return path


def apply_macros(
    template: Json,
    values: Mapping[str, Json],
    *,
    macro_name: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
    trace: bool = False,
) -> Expansion:
    if not isinstance(template, dict):
        raise ExpansionError([Diagnostic((), "It is not a mapping.", "Start it with sections such as Resources.")])
    expansion, names = Expansion(template), macro_names(template, macro_name)
    first = Run(template, values, names[0], limits, trace=trace)
    if first.fragment.mentions("Fn::Transform"):
        declared = first.parameters.declarations
        snippet_names = [macro_name] if macro_name else [MACRO_NAME, COUNT, EXPLODE]

        def with_snippets(node: Json, path: Path) -> Json:
            if isinstance(node, list):
                items = [with_snippets(item, (*path, index)) for index, item in enumerate(node)]
                return node if all(new is old for new, old in zip(items, node, strict=True)) else items
            if not isinstance(node, dict):
                return node
            inner = {key: with_snippets(value, (*path, key)) for key, value in node.items()}
            node = node if all(inner[key] is node[key] for key in node) else inner
            for name in _listed(node.get("Fn::Transform")):
                if name in snippet_names and isinstance(node, dict):
                    fragment = _without(node, "Fn::Transform", [name])
                    node = expansion.add(Run(fragment, values, name, limits, trace=trace, declared=declared), path)
            return node

        template = with_snippets(template, ())
    for name in names:
        is_first = template is first.fragment.tree and name == names[0]
        template = expansion.add(first if is_first else Run(template, values, name, limits, trace=trace))
    expansion.template = _without(template, "Transform", names) if isinstance(template, dict) else template
    return expansion


def transform_names(template: Mapping[str, Json]) -> list[str]:
    return [name for name in _listed(template.get("Transform")) if isinstance(name, str)]


def macro_names(template: Mapping[str, Json], macro_name: str | None) -> list[str]:
    """The names to expand the template under, in order."""
    if macro_name:
        return [macro_name]
    listed = [name for name in transform_names(template) if name in (MACRO_NAME, COUNT, EXPLODE)]
    return list(dict.fromkeys(listed)) or [MACRO_NAME]


def _listed(transforms: Json) -> list[Json]:
    listed = transforms if isinstance(transforms, list) else [transforms]
    return [transform.get("Name") if isinstance(transform, dict) else transform for transform in listed]


def _without(node: dict[str, Json], key: str, names: list[str]) -> dict[str, Json]:
    """The node without these macros under `key`, and without the key if no other transform is left."""
    transforms = node.get(key)
    listed = transforms if isinstance(transforms, list) else [transforms]
    others = [transform for transform, name in zip(listed, _listed(listed), strict=True) if name not in names]
    if len(others) == len(listed):
        return node
    return {name: others if name == key else value for name, value in node.items() if others or name != key}
