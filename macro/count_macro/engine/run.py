"""One call of the macro on one fragment: admit it, plan every loop, render every entry, and measure the result."""

from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial

from ..core.diagnostics import ExpansionError, Fault, Overrun, Report, Unknown, shorten, show
from ..core.evaluator import Evaluator
from ..core.json_text import forget_spellings
from ..core.lazy import Lazy
from ..core.limits import COPY_OVERHEAD, Budget, Limits, too_deep
from ..core.parameters import HowToGive, Parameters, give_it
from ..core.templates import FOREIGN_LOOP, is_resource, is_sam
from ..core.values import OMITTED, Json, Spread, json_size, standalone
from .compiler.entries import compile_copies, compile_entry
from .compiler.nodes import compile_node
from .context import Place, Role, Site
from .fragment import Fragment, Screen
from .pins import with_rule
from .planner.copies import NamedLoop
from .planner.sections import Section
from .sample_macros import SampleLoop
from .scope import Copy, Render
from .source_map import Trace
from .syntax.loops import COUNT, EXPLODE, loop_keywords, models, sample_keyword, written_loops
from .syntax.sam import made_by_sam, wrong_order


class Run:
    """The `Context` of the planner and the compiler, and the `Definitions` of the evaluator."""

    def __init__(
        self,
        tree: dict[str, Json],
        values: Mapping[str, Json],
        macro_name: str,
        limits: Limits,
        *,
        trace: bool = False,
        declared: Mapping[str, Json] | None = None,
        handed: Json = None,
        how_to_give: HowToGive = give_it,
    ) -> None:
        self._macro_name, self._is_native = macro_name, macro_name not in (COUNT, EXPLODE)
        self._values = values
        self.budget = Budget(limits)
        self.fragment = fragment = Fragment(tree, limits)
        self.budget.allow(fragment.size)
        self.budget.spend(fragment.size)
        # A snippet cannot tell which parameters are secret.
        self.report = Report(fragment.spells_out if fragment.is_snippet else None)
        self.limits = limits
        self.trace = Trace(tree) if trace else None
        self.parameters = Parameters(fragment.declarations(values, declared), values, how_to_give)
        self.is_snippet = fragment.is_snippet
        if fragment.is_snippet and self._is_native:
            self.parameters.withhold_all_but(handed if isinstance(handed, dict) else {})
        self.evaluator = Evaluator(self.parameters, fragment.section("Mappings"), self, self.budget)
        self.trail = self.evaluator.trail
        self.conditions = self._section("Conditions", (), None)
        self.resources = self._section("Resources", self.parameters.declarations, limits.resources)
        outputs = self._section("Outputs", (), limits.outputs)
        self.sections = {section.name: section for section in (self.conditions, self.resources, outputs)}
        self.inner_loops = 0
        self.listings: dict[object, dict[object, Spread]] = {}
        self._renderers: dict[NamedLoop, Lazy[Callable[[Copy], Json]]] = {}
        self._size = 0  # Of the result, once it has been measured.
        self._charges: dict[tuple[str, str], int] = {}

    def expand(self) -> Json:
        """Raises `ExpansionError` with every fault that was found."""
        try:
            self._check_order()
            self._plan()
            result = self._expand_snippet() if self.fragment.is_snippet else self._expand_template()
            self.report.close()
            if self.budget.may_be_too_large:
                self._measure(result)
            self.report.close()
            if self.evaluator.json_values:
                forget_spellings(result)
        except ExpansionError as error:
            own_path = self.fragment.own_path
            raise ExpansionError(found._replace(path=own_path(found.path)) for found in error.diagnostics) from None
        return result

    def pinned(self, result: Json) -> Json:
        """The result with the rule that refuses other values. A snippet has no place for a rule."""
        if self.fragment.is_snippet or not self._is_native:
            return result
        most_bytes = self.budget.limits.template_bytes
        return with_rule(result, self.parameters.used, self._values, most_bytes, self._size or self.budget.spent)

    @property
    def loop_count(self) -> int:
        return self.inner_loops + sum(len(section.loops) for section in self.sections.values())

    @property
    def copy_count(self) -> int:
        return sum(len(section.copies) for section in self.sections.values())

    @cached_property
    def liked(self) -> frozenset[str]:
        """The loops that another is `Like`."""
        loops = written_loops(self.fragment.template, self._macro_name)
        return frozenset(name for path, node in loops if path[-1] == "ForEach" for name in models(node))

    def compile(self, node: Json, site: Site) -> Render | None:
        render, trace = compile_node(node, site), self.trace
        return (lambda scope: trace.note_made(render(scope), site.path)) if render and trace else render

    def is_resource(self, name: str) -> bool:
        return name in self.resources.entries or name in self.resources.copies

    def condition(self, name: str) -> Json:
        if name in self.conditions.plain:
            return self._render_plain(self.conditions, name)
        if found := self.conditions.find(name):
            self.budget.spend(json_size(found[0].body_source))
            return self._renderer(found[0])(found[1])
        for loop in self.conditions.loops.values():
            if name.startswith(loop.name) and loop.is_waiting:
                loop.plan.get()  # Raises, and shows the cycle.
        near = (name, [*self.conditions.plain, *self.conditions.copies])
        raise Unknown(f"There is no condition named {show(name)}.", "For an expression, write !Ref before it.", near)

    def _section(self, name: str, reserved: Container[str], quota: int | None) -> Section:
        return Section(name, self.fragment.section(name), self._read_loop, reserved, quota)

    def _read_loop(self, section: str, name: str, entry: Json) -> NamedLoop | None:
        if keyword := sample_keyword(self._macro_name, section, entry):
            mappings = self.fragment.section("Mappings")
            return SampleLoop(name, entry, self._site(section, name), keyword, mappings, is_native=self._is_native)
        if self._is_native and loop_keywords(section, entry):
            return NamedLoop(name, entry, self._site(section, name))
        return None

    def _site(self, *path: str) -> Site:
        return Site(path, Role.VALUE, Place.WHOLE, ("", ""), self, {})

    @contextmanager
    def _at(self, *path: str | int) -> Iterator[None]:
        """Reports a fault at this place and goes on."""
        try:
            yield
        except Fault as fault:
            self.report.add(fault, path)
        except RecursionError:
            self.report.add(too_deep(self.limits.depth), path)

    def _check_order(self) -> None:
        """CloudFormation does not send `Transform`, so the wrong order shows only in what SAM has made."""
        entries = self.resources.entries
        if self.fragment.is_snippet or not self._is_native or any(map(is_sam, entries.values())):
            return
        for name, entry in entries.items():
            if made_by_sam(entry):
                cause = f"SAM ran before the macro, as the createdBy tag on {shorten(str(name))} shows."
                also = " If you wrote that tag yourself, remove it."
                self.report.add(wrong_order(cause, shorten(self._macro_name), also), ("Transform",))
                self.report.close()

    def _plan(self) -> None:
        for section in filter(lambda section: section.entries, self.sections.values()):
            with self._at(section.name):
                section.check_quota()
            for loop in section.loops.values():
                with self._at(*loop.site.path):
                    loop.plan.get()

    def _expand_template(self) -> Json:
        result = dict(self.fragment.tree)
        for name, section in self.sections.items():
            if section.entries:
                result[name] = self._expand_section(section)
                if not result[name]:
                    del result[name]
        if "Globals" in result:
            with self._at("Globals"):
                result["Globals"] = self._render_outside_entries(result["Globals"], "Globals")
        if "Resources" not in result and not self.report.has_faults:
            first = next(iter(self.resources.loops), None)
            fault = Fault("The loops leave no resource, and a stack needs one.", "Add one that is always there.")
            self.report.add(fault, ("Resources", first) if first else ("Resources",))
        return result

    def _expand_snippet(self) -> Json:
        if self.fragment.holds_resources:
            return self._expand_section(self.resources)
        with self._at():
            if is_resource(self.fragment.tree) and loop_keywords("Resources", self.fragment.tree):
                raise Fault("A snippet inside a resource cannot copy it.", "Move Fn::Transform up to Resources.")
            return self._render_outside_entries(self.fragment.tree)
        return None

    def _render_outside_entries(self, node: Json, *path: str) -> Json:
        return standalone(self._site(*path).renderer(node)((None,))) if self._is_native else node

    def _expand_section(self, section: Section) -> dict[str, Json]:
        result: dict[str, Json] = {}
        for name, entry in section.entries.items():
            if name not in section.loops and not self._may_change(section, name):
                result[name] = entry
                continue
            before = self.budget.spent
            with self._at(section.name, name):
                if name in section.loops:
                    self._add_copies(section.loops[name], result)
                elif (body := self._render_plain(section, name)) is not OMITTED:
                    result[name] = body
            self._charges[section.name, name] = self.budget.spent - before
        return result

    def _may_change(self, section: Section, name: str) -> bool:
        if not self._is_native:
            return False
        return str(name).startswith(FOREIGN_LOOP) or self._screen.may_change(self.fragment.text_of(section.name, name))

    @cached_property
    def _screen(self) -> Screen:
        loops = [*self.resources.loops.values(), *self.conditions.loops.values()]
        kept = [(name, False) for loop in loops for name in loop.kept_names - {loop.name}]
        return Screen([(loop.name, is_sam(loop.entry)) for loop in loops] + kept)

    def _render_plain(self, section: Section, name: str) -> Json:
        """An entry that is no loop; `OMITTED` if it is an output that is dropped."""
        entry, copy = section.entries[name], Copy(name)
        render = compile_entry(entry, self._site(section.name, name)) if self._is_native else None
        body = standalone(render(copy.scope)) if render else entry
        return OMITTED if copy.dropped else body

    def _renderer(self, loop: NamedLoop) -> Callable[[Copy], Json]:
        """The function that renders each copy, in their order."""
        if isinstance(loop, SampleLoop):
            return loop.render
        if loop not in self._renderers:
            self._renderers[loop] = Lazy(loop.name, partial(compile_copies, loop), self.trail)
        return self._renderers[loop].get()

    def _add_copies(self, loop: NamedLoop, result: dict[str, Json]) -> None:
        render, copies = self._renderer(loop), loop.plan.get().copies
        self.budget.take_copies(len(copies) if loop.section != "Conditions" else 0)  # Those have no quota.
        size = json_size(loop.body_source) + COPY_OVERHEAD
        for copy in copies:
            try:
                self.budget.spend(size + len(copy.name))
                body = render(copy)
            except Fault as fault:
                loop.site.report(fault, copy.scope)
                if self.report.is_saturated:
                    return
                continue
            if not copy.dropped:
                result[copy.name] = body
                self.budget.count_finished(body)
            if self.trace:
                self.trace.note(result, copy.name, loop.site.path)

    def _measure(self, result: Json) -> None:
        with self._at(*max(self._charges, key=self._charges.__getitem__, default=())):
            size, limit = json_size(result), self.budget.limits.template_bytes
            self._size = size
            if size > limit:
                raise Overrun(
                    f"The result would be {size:,} bytes, over CloudFormation's limit of {limit:,}.",
                    "Make fewer or smaller copies, or loop over nested stacks.",
                )
