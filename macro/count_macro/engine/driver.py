"""Takes a run through its stages: plans every loop, renders every entry, and checks the result's size."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from .diagnostics import ExpansionError, Fault, Overrun
from .fragment import is_resource
from .planning import NamedLoop, loop_keywords
from .run import Run
from .screening import Screen
from .sections import Section, is_sam
from .values import OMITTED, Json, json_size, standalone


def expand_fragment(run: Run) -> Json:
    try:
        return _Driver(run).expand()
    except ExpansionError as error:
        own_path = run.fragment.own_path
        raise ExpansionError(found._replace(path=own_path(found.path)) for found in error.diagnostics) from None


class _Driver:
    def __init__(self, run: Run) -> None:
        self._run, self._fragment = run, run.fragment
        self._charges: dict[tuple[str, str], int] = {}

    @cached_property
    def _screen(self) -> Screen:
        loops = [*self._run.resources.loops.values(), *self._run.conditions.loops.values()]
        kept = [(name, False) for loop in loops for name in loop.kept_names - {loop.name}]
        return Screen([(loop.name, is_sam(loop.entry)) for loop in loops] + kept)

    def expand(self) -> Json:
        for section in filter(lambda section: section.entries, self._run.sections.values()):
            with self._at(section.name):
                section.check_quota()
            for loop in section.loops.values():
                with self._at(*loop.site.path):
                    loop.plan.get()
        result = self._expand_snippet() if self._fragment.is_snippet else self._expand_template()
        self._run.report.close()
        if self._run.budget.spent > self._run.budget.limits.template_bytes:
            self._measure(result)
        self._run.report.close()
        return result

    @contextmanager
    def _at(self, *path: str | int) -> Iterator[None]:
        """Reports a fault at this place and goes on."""
        try:
            yield
        except Fault as fault:
            self._run.report.add(fault, path)
        except RecursionError:
            self._run.report.add(self._run.budget.too_deep(), path)

    def _expand_template(self) -> Json:
        result = dict(self._fragment.tree)
        for name, section in self._run.sections.items():
            if section.entries:
                result[name] = self._expand_section(section)
                if not result[name]:
                    del result[name]
        if "Globals" in result:
            with self._at("Globals"):
                result["Globals"] = self._render_outside_entries(result["Globals"], "Globals")
        if "Resources" not in result and not self._run.report.has_faults:
            first = next(iter(self._run.resources.loops), None)
            fault = Fault("The loops leave no resource, and a stack needs one.", "Add one that is always there.")
            self._run.report.add(fault, ("Resources", first) if first else ("Resources",))
        return result

    def _expand_snippet(self) -> Json:
        if self._fragment.holds_resources:
            return self._expand_section(self._run.resources)
        with self._at():
            if is_resource(self._fragment.tree) and loop_keywords("Resources", self._fragment.tree):
                raise Fault("A snippet inside a resource cannot copy it.", "Move Fn::Transform up to Resources.")
            return self._render_outside_entries(self._fragment.tree)
        return None

    def _render_outside_entries(self, node: Json, *path: str) -> Json:
        return standalone(self._run.site(*path).renderer(node)((None,))) if self._run.is_native else node

    def _expand_section(self, section: Section) -> dict[str, Json]:
        result: dict[str, Json] = {}
        for name, entry in section.entries.items():
            if name not in section.loops and not self._may_change(section, name):
                result[name] = entry
                continue
            before = self._run.budget.spent
            with self._at(section.name, name):
                if name in section.loops:
                    self._add_copies(section.loops[name], result)
                elif (body := self._run.render_plain(section.name, name)) is not OMITTED:
                    result[name] = body
            self._charges[section.name, name] = self._run.budget.spent - before
        return result

    def _may_change(self, section: Section, name: str) -> bool:
        return self._run.is_native and self._screen.may_change(self._fragment.text_of(section.name, name))

    def _add_copies(self, loop: NamedLoop, result: dict[str, Json]) -> None:
        render = self._run.renderer(loop)
        for copy in loop.plan.get().copies:
            try:
                body = render(copy)
            except Fault as fault:
                loop.site.report(fault, copy.scope)
                if self._run.report.is_saturated:
                    return
                continue
            if not copy.dropped:
                result[copy.name] = body
            if self._run.trace:
                self._run.trace.note(result, copy.name, loop.site.path)

    def _measure(self, result: Json) -> None:
        with self._at(*max(self._charges, key=self._charges.__getitem__, default=())):
            size, limit = json_size(result), self._run.budget.limits.template_bytes
            if size > limit:
                raise Overrun(
                    f"The result would be {size:,} bytes, over CloudFormation's limit of {limit:,}.",
                    "Make fewer or smaller copies, or loop over nested stacks.",
                )
