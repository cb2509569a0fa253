"""One call of the macro on one fragment: admit it, plan every loop, render every entry, and measure the result."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

from ..core.diagnostics import ExpansionError, Fault, Overrun, Unknown, shorten, show
from ..core.evaluator import Evaluator
from ..core.json_text import forget_spellings
from ..core.limits import Budget, Limits, too_deep
from ..core.parameters import HowToGive, Parameters, give_it
from ..core.templates import FOREIGN_LOOP, is_resource, is_sam
from ..core.values import OMITTED, Json, json_size, standalone
from . import shared
from .compiler.entries import compile_entry
from .compiler.nodes import compile_node
from .context import Context
from .fragment import Fragment, Screen
from .named_loops import NamedLoop
from .native_loops import NativeLoop
from .pins import with_rule
from .sample_macros import SampleLoop
from .scope import Copy
from .sections import Section
from .source_map import Trace
from .syntax.loops import COUNT, EXPLODE, SHARED, loop_keywords, sample_keyword, shared_block
from .syntax.sam import made_by_sam, wrong_order


class Run:
    """The expansion of one fragment. It is also the `Definitions` of its evaluator.

    For a snippet, `handed` are the `Parameters` of its `Fn::Transform`, and `declared` those of its template.
    """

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
        self.macro_name, self._values = macro_name, values
        self.handed = handed if isinstance(handed, dict) else {}
        self._is_native = macro_name not in (COUNT, EXPLODE)
        self._fragment = fragment = Fragment(tree, limits)
        self._is_own_template = self._is_native and not fragment.is_snippet
        self._budget = budget = Budget(limits, fragment.size)
        parameters = Parameters(fragment.declarations(values, declared), values, how_to_give)
        if fragment.is_snippet and self._is_native:
            parameters.withhold_all_but(self.handed)
        evaluator = Evaluator(parameters, fragment.section("Mappings"), self, budget)
        self.context = Context(fragment, budget, evaluator, Trace(tree) if trace else None, compile_node)
        self._report = self.context.report
        for name, section in self.context.sections.items():
            section.read(fragment.section(name), self._read_loop)
        self._size = 0  # Of the result, once it has been measured.
        self._charges: dict[tuple[str, str], int] = {}

    def expand(self) -> Json:
        """Raises `ExpansionError` with every fault that was found."""
        try:
            if self._is_own_template:
                self._check_order()
                shared.declare(self.context)
            self._plan()
            result = self._expand_snippet() if self._fragment.is_snippet else self._expand_template()
            self._report.close()
            if self._budget.may_be_too_large:
                self._measure(result)
        except ExpansionError as error:
            own_path = self._fragment.own_path
            raise ExpansionError(found._replace(path=own_path(found.path)) for found in error.diagnostics) from None
        if self.context.trace:
            holder = [result]
            self.context.trace.take_marks(holder)
            (result,) = holder
        if self.context.evaluator.json_values:
            forget_spellings(result)
        return result

    def pinned(self, result: Json) -> Json:
        """The result with the rule that refuses other values. A snippet has no place for a rule."""
        if not self._is_own_template:
            return result
        used, most_bytes = self.context.parameters.used, self.context.limits.template_bytes
        return with_rule(result, used, self._values, most_bytes, self._size or self._budget.spent)

    @property
    def loop_count(self) -> int:
        named = sum(len(section.loops) for section in self.context.sections.values())
        return named + len(self.context.loops) + self.context.inner_loops

    @property
    def copy_count(self) -> int:
        return sum(len(section.copies) for section in self.context.sections.values())

    def is_resource(self, name: str) -> bool:
        return name in self.context.resources.entries or name in self.context.resources.copies

    def condition(self, name: str) -> Json:
        conditions = self.context.conditions
        if name in conditions.plain:
            return self._render_plain(conditions, name)
        if found := conditions.find(name):
            loop, copy = found
            return loop.renderer()(copy)
        for loop in conditions.loops.values():
            if name.startswith(loop.name) and loop.is_waiting:
                loop.plan.get()  # Raises, and shows the cycle.
        near = (name, [*conditions.plain, *conditions.copies])
        raise Unknown(f"There is no condition named {show(name)}.", "For an expression, write !Ref before it.", near)

    def _read_loop(self, section: str, name: str, entry: Json) -> NamedLoop | None:
        if keyword := sample_keyword(self.macro_name, section, entry):
            return SampleLoop(name, entry, self.context.site(section, name), keyword, is_native=self._is_native)
        if self._is_native and loop_keywords(section, entry):
            return NativeLoop(name, entry, self.context.site(section, name))
        return None

    @contextmanager
    def _at(self, *path: str | int) -> Iterator[None]:
        """Reports a fault at this place and goes on."""
        try:
            yield
        except Fault as fault:
            self._report.add(fault, path)
        except RecursionError:
            self._report.add(too_deep(self.context.limits.depth), path)

    def _check_order(self) -> None:
        """CloudFormation does not send `Transform`, so the wrong order shows only in what SAM has made."""
        entries = self.context.resources.entries
        suspects = (name for name in entries if ":createdBy" in self._fragment.text_of("Resources", name))
        marked = next((name for name in suspects if made_by_sam(entries[name])), None)
        if marked is None or any(map(is_sam, entries.values())):
            return
        cause = f"SAM ran before the macro, as the createdBy tag on {shorten(str(marked))} shows."
        also = " If you wrote that tag yourself, remove it."
        self._report.add(wrong_order(cause, shorten(self.macro_name), also), ("Transform",))
        self._report.close()

    def _plan(self) -> None:
        self.context.is_planning = True
        for section in self.context.sections.values():
            if section.plain:
                with self._at(section.name):
                    section.check_quota()
            for loop in section.loops.values():
                with self._at(section.name, loop.name):
                    loop.plan.get()
        self.context.is_planning = False

    def _expand_template(self) -> Json:
        result = dict(self._fragment.tree)
        for name, section in self.context.sections.items():
            if section.entries:
                result[name] = self._expand_section(section)
                if not result[name]:
                    del result[name]
        if "Globals" in result:
            with self._at("Globals"):
                result["Globals"] = self._render_outside_entries(result["Globals"], "Globals")
        if "Resources" not in result and not self._report.has_faults:
            first_loop = list(self.context.resources.loops)[:1]
            fault = Fault("The loops leave no resource, and a stack needs one.", "Add one that is always there.")
            self._report.add(fault, ("Resources", *first_loop))
        if not (self._is_own_template and shared_block(result)):
            return result
        with self._at(*SHARED):
            shared.finish(self.context)
        return shared.without_block(result)

    def _expand_snippet(self) -> Json:
        tree = self._fragment.tree
        if self._fragment.holds_resources:
            return self._expand_section(self.context.resources)
        with self._at():
            if is_resource(tree) and loop_keywords("Resources", tree):
                raise Fault("A snippet inside a resource cannot copy it.", "Move Fn::Transform up to Resources.")
            return self._render_outside_entries(tree)
        return None

    def _render_outside_entries(self, node: Json, *path: str) -> Json:
        render = self.context.site(*path).compile(node) if self._is_native else None
        return standalone(render((None,))) if render else node

    def _expand_section(self, section: Section) -> dict[str, Json]:
        result: dict[str, Json] = {}
        for name, entry in section.entries.items():
            if name not in section.loops and not self._may_change(section, name):
                result[name] = entry
                continue
            before = self._budget.spent
            with self._at(section.name, name):
                if name in section.loops:
                    self._add_copies(section.loops[name], result)
                elif (body := self._render_plain(section, name)) is not OMITTED:
                    result[name] = body
            self._charges[section.name, name] = self._budget.spent - before
        return result

    def _may_change(self, section: Section, name: str) -> bool:
        if not self._is_native:
            return False
        return str(name).startswith(FOREIGN_LOOP) or self._screen.may_change(self._fragment.text_of(section.name, name))

    @cached_property
    def _screen(self) -> Screen:
        loops = [*self.context.resources.loops.values(), *self.context.conditions.loops.values()]
        kept = [(name, False) for loop in loops for name in loop.kept_names - {loop.name}]
        shared_names = [(name, False) for name in (*self.context.lets, *self.context.loops)]
        return Screen([(loop.name, is_sam(loop.entry)) for loop in loops] + kept + shared_names)

    def _render_plain(self, section: Section, name: str) -> Json:
        """An entry that is no loop; `OMITTED` if it is an output that is dropped."""
        entry = section.entries[name]
        copy = Copy(name)
        render = compile_entry(entry, self.context.site(section.name, name)) if self._is_native else None
        body = standalone(render(copy.scope)) if render else entry
        return OMITTED if copy.dropped else body

    def _add_copies(self, loop: NamedLoop, result: dict[str, Json]) -> None:
        render = loop.renderer()
        copies = loop.plan.get().copies
        site, trace = self.context.site(loop.section, loop.name), self.context.trace
        if loop.section != "Conditions":  # Those have no quota.
            self._budget.take_copies(len(copies))
        count_finished = self._budget.count_finished
        for copy in copies:
            try:
                body = render(copy)
            except Fault as fault:
                site.report(fault, copy.scope)
                if self._report.is_saturated:
                    return
                continue
            if not copy.dropped:
                result[copy.name] = body
                count_finished(body)
            if trace:
                trace.note(result, copy.name, site.path)

    def _measure(self, result: Json) -> None:
        """A result that is too large is laid at the door of the entry that was charged the most."""
        self._size, limit = json_size(result), self.context.limits.template_bytes
        if self._size > limit:
            fault = Overrun(
                f"The result would be {self._size:,} bytes, over CloudFormation's limit of {limit:,}.",
                "Make fewer or smaller copies, or loop over nested stacks.",
            )
            self._report.add(fault, max(self._charges, key=self._charges.__getitem__, default=()))
