"""A named loop in the macro's own language: the planner finds its copies, and the compiler renders them."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

from ..core.diagnostics import Fault, shorten, show
from ..core.lazy import Lazy
from ..core.templates import section
from ..core.values import OMITTED, Json, as_list, is_record
from . import charges
from .compiler.entries import compile_entry, compile_own_condition, with_inherited_condition
from .context import Site
from .logical_ids import copy_name
from .named_loops import NamedLoop
from .planner.keep import Keep, written_names
from .planner.levels import Loop
from .planner.options import compile_decision, compile_option, option_site
from .scope import Copy, Offer, Plan, Render, constant
from .syntax.loops import (
    LevelOptions,
    long_form,
    loop_keywords,
    loop_value,
    read_levels,
    refuse_stray_options,
    split_body,
    without_loop,
)


class NativeLoop(NamedLoop):
    """An entry of Resources, Outputs or Conditions with `Count` or `ForEach`. `site` is the entry's place."""

    def __init__(self, name: str, entry: dict[str, Json], site: Site) -> None:
        trail = site.context.trail
        self._loop = Lazy(name, partial(site.placing, self._read), trail)
        super().__init__(str(site.path[0]), name, entry, self._loop, trail)
        self._site = site.with_owner(loop=self)
        self._keywords = loop_keywords(self.section, entry)
        self._renderer = Lazy(name, self._compile, trail)
        self._conditions: dict[str, Lazy[Json]] = {}
        outermost = long_form(self._keywords[0][-1], loop_value(entry, self._keywords[0]))
        self.numbered = any(path[-1] == "Count" for path in self._keywords)
        self.names_freely = "Keep" in outermost or "LogicalId" in outermost
        self.kept_names = written_names(outermost.get("Keep"))

    def condition_of(self, copy: Copy) -> str | None:
        if self._condition is None:
            return None
        if copy.name not in self._conditions:
            compute = partial(self._condition, copy.scope)
            self._conditions[copy.name] = Lazy(f"{self.name}.Condition", compute, self._site.context.trail)
        name = self._conditions[copy.name].get()
        return name if isinstance(name, str) else None

    def renderer(self) -> Callable[[Copy], Json]:
        return self._renderer.get()

    @cached_property
    def _options(self) -> list[LevelOptions]:
        steps = self._keywords[0]
        report = self._site.context.report
        return read_levels(self._site.path + steps, steps[-1], loop_value(self.entry, steps), self.section, report)

    def _outermost(self, option: str) -> tuple[Json, Site] | None:
        """An option of the outermost level, and its place, which sees the variables of all levels."""
        options = self._options[0]
        if option not in options.written:
            return None
        return options.written[option], option_site(self._loop.get().site, options.path_of(option))

    def _read(self) -> Loop:
        if len(self._keywords) > 1:
            both = " and ".join(".".join(path) for path in self._keywords)
            raise Fault(f"An entry takes one loop, and this has {both}.", "Keep one; the long form of ForEach nests.")
        if not self.name:
            raise Fault("A loop's name cannot be empty.", "Name it; LogicalId can give its copies any names.")
        if "${" in self.name or "%d" in self.name:
            pattern = shorten(self.name.replace("%d", "${Each}"))
            raise Fault(
                "A loop's name cannot hold a placeholder.",
                f'Give it a plain name, and the pattern to the long form: LogicalId: "{pattern}".',
            )
        refuse_stray_options(self.entry, self._site.path, self._site.context.report, is_entry=True)
        return Loop(self.entry, self._options, self._site.with_owner(condition=self._condition_of_options()))

    def _condition_of_options(self) -> Render | None:
        """The options can rely on the entry's condition if all copies share it, and no other loop is `Like` this."""
        context, condition = self._site.context, self.entry.get("Condition")
        if self.section == "Conditions" or not isinstance(condition, str) or condition not in context.conditions.plain:
            return None
        return None if self.name in context.fragment.liked else constant(condition)

    def _make_plan(self) -> Plan:
        return self._site.placing(self._plan)

    def _plan(self) -> Plan:
        levels, written = self.levels, self._outermost("Keep")
        keep = Keep(written[0], levels, written[1]) if written else None
        offers: list[Offer] = []
        copies = self._site.context.sections[self.section].register(self.name, self._copies(keep, offers))
        if keep:
            keep.check(offers)
        return Plan(copies, offers)

    def _copies(self, keep: Keep | None, offers: list[Offer]) -> Iterator[Copy]:
        written = self._outermost("LogicalId")
        pattern = compile_option(*written, self._site.evaluator.text) if written else None
        for keys, scope in self._loop.get().keyed_scopes(self._site.at(*self._keywords[0]), offers):
            name = keep.name_of(scope) if keep else None
            if name is None:
                name = pattern(scope) if pattern else copy_name(self.name, keys)
            yield Copy(name, keys, scope[1:])

    @cached_property
    def _body(self) -> tuple[Json, Site]:
        """The entry without its loop, and the place of that with the loop's variables."""
        site = self._loop.get().site.with_owner(in_body=True, condition=None)
        keyword = self._keywords[0]
        if keyword[0] == "Properties":
            if "Yield" in self.entry["Properties"]:
                raise Fault("A loop under Properties copies the resource, and takes no Yield.", "Write the properties.")
            return without_loop(self.entry, keyword), site
        body, steps = split_body(self.entry, keyword[0])
        if self.section != "Conditions" and not is_record(body):
            raise Fault(f"Each copy in {self.section} must be a mapping.", "Write its keys beside the loop.")
        return body, site.at(*steps)

    @cached_property
    def _condition(self) -> Render | None:
        body, site = self._body
        return compile_own_condition(body, site) if self.section != "Conditions" else None

    def _compile(self) -> Callable[[Copy], Json]:
        body, site = self._body
        render = compile_entry(body, site.with_mode(is_charged=True), self._condition) or constant(body)
        render_copy = charges.copy(self._loop.get().with_lets(render), body, site)
        if self.section == "Outputs":
            return with_inherited_condition(render_copy, site)
        if section(body, "Metadata").get("SamResourceId") == self.name:
            render_copy = self._with_own_sam_id(render_copy)
        written = self._outermost("BatchSize")
        return self._in_batches(render_copy, *written) if written else render_copy

    def _with_own_sam_id(self, render: Callable[[Copy], Json]) -> Callable[[Copy], Json]:
        """The SAM CLI writes each resource's name into it. A copy gets its own, as if it had been written by hand."""
        name_of: Callable[[Copy], Json] = charges.value(lambda copy: copy.name, self._site)

        def render_copy(copy: Copy) -> Json:
            body = render(copy)
            if not is_record(body.get("Metadata")):  # It was a loop of its own.
                return body
            return body | {"Metadata": body["Metadata"] | {"SamResourceId": name_of(copy)}}

        return render_copy

    def _in_batches(self, render: Callable[[Copy], Json], size: Json, site: Site) -> Callable[[Copy], Json]:
        """Makes each copy wait for the one `size` places before it."""
        distance_for = compile_decision(size, site, partial(_batch_size, site))
        earlier: list[str] = []
        name_at = charges.value(earlier.__getitem__, self._site)

        def render_copy(copy: Copy) -> Json:
            body = render(copy)
            distance = distance_for(copy.scope)
            if not site.context.may_exist(self, copy):
                return body
            earlier.append(copy.name)
            if distance is None or len(earlier) <= distance:
                return body
            previous = name_at(-1 - distance)
            written = body.get("DependsOn", [])
            others = [name for name in as_list(written) if name != previous]
            return body | {"DependsOn": [*others, previous]}

        return render_copy


def _batch_size(site: Site, value: Json) -> int | None:
    if site.evaluator.value(value) is OMITTED:
        return None
    size = site.evaluator.whole(value, "BatchSize")
    if size < 1:
        fix = "For no batches, remove it or give AWS::NoValue."
        raise Fault(f"BatchSize must be 1 or more, not {show(size)}.", fix)
    return size
