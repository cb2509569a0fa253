"""One call of the macro on one template: plans every loop, then renders every entry."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property

from . import on_demand
from .compatibility import COUNT, EXPLODE
from .diagnostics import ExpansionError, Fault, Overrun, Path, Report, Unknown, show
from .entries import compile_copies, compile_entry
from .evaluation import Evaluator
from .lazy import Lazy, Trail
from .limits import Budget, Limits
from .parameters import PSEUDO, Parameters, value_type
from .planning import NamedLoop, loop_keywords
from .rendering import compile_mapping, compile_node
from .scope import Copy, Render
from .screening import Screen
from .sections import Section, is_sam
from .site import Place, Role, Site
from .values import Json, Spread, byte_length, json_size, standalone

_DROPPED = object()
_LOOPED_SECTIONS = ("Conditions", "Resources", "Outputs")


class Run:
    """A fragment without a `Resources` mapping is a snippet. It cannot tell which parameters are secret."""

    # For the stages that the walk itself is built from, which cannot import it.
    compile_mapping = staticmethod(compile_mapping)
    compile_copies = staticmethod(compile_copies)

    def __init__(
        self,
        fragment: dict[str, Json],
        values: Mapping[str, Json],
        macro_name: str,
        limits: Limits,
        *,
        trace: bool = False,
        declared: Json = None,
    ) -> None:
        self.fragment, self.macro_name = fragment, macro_name
        self.is_native = macro_name not in (COUNT, EXPLODE)
        self.is_snippet = not isinstance(fragment.get("Resources"), dict)
        self.report, self.budget = Report(self._is_written if self.is_snippet else None), Budget(limits)
        self.trail = Trail(self.budget)
        self._texts = self._admit()
        self.trace = on_demand.tracing.Trace(fragment) if trace else None
        self._holds_resources = self.is_snippet and any(map(_is_resource, fragment.values()))
        template = ({"Resources": fragment} if self._holds_resources else {}) if self.is_snippet else fragment
        if not self.is_snippet:
            declared = template.get("Parameters")
        elif declared is None:
            declared = {name: {} for name in values if name not in PSEUDO}
        else:  # A preview must not know more than the deployed macro does, which is sent a Number as text.
            declared = {name: _as_string(declaration) for name, declaration in declared.items()}
        self.parameters = Parameters(declared if isinstance(declared, dict) else {}, values)
        self.mappings: dict[str, Json] = template["Mappings"] if isinstance(template.get("Mappings"), dict) else {}
        self.evaluator = Evaluator(self.parameters, self.mappings, self, self.trail)
        quotas = {"Resources": limits.resources, "Outputs": limits.outputs}
        self.sections = {name: Section(name, template.get(name), self, quotas.get(name)) for name in _LOOPED_SECTIONS}
        self.resources, self.conditions = self.sections["Resources"], self.sections["Conditions"]
        self.has_named_loops = bool(self.resources.loops or self.conditions.loops)
        self.deeper_loops = 0
        # What many places ask for: compiled expressions, and lists of copies with their sizes.
        self.listings: dict[object, dict[object, tuple[Spread, int]]] = {}
        self.expressions: dict[object, tuple[Render | None, object]] = {}
        self._renderers: dict[NamedLoop, Lazy[Callable[[Copy], Json]]] = {}
        self._charges: dict[tuple[str, str], int] = {}

    @cached_property
    def _screen(self) -> Screen:
        loops = [*self.resources.loops.values(), *self.conditions.loops.values()]
        kept = [(name, False) for loop in loops for name in loop.kept_names - {loop.name}]
        return Screen([(loop.name, is_sam(loop.entry)) for loop in loops] + kept)

    def site(self, *path: str) -> Site:
        return Site(path, Role.VALUE, Place.WHOLE, ("", ""), self, {})

    def compile(self, node: Json, site: Site) -> Render | None:
        render, trace = compile_node(node, site), self.trace
        return (lambda scope: trace.note_made(render(scope), site.path)) if render and trace else render

    def mentions(self, word: str) -> bool:
        return any(word in text or word == key for texts in self._texts.values() for key, text in texts.items())

    def _is_written(self, text: str) -> bool:
        """A string that stands in the template is no secret."""
        return self.mentions(f'"{text}"')

    def size_of(self, loop: NamedLoop) -> int:
        return json_size(loop.entry) if self.is_snippet else byte_length(self._texts[loop.section][loop.name])

    def own_path(self, path: Path) -> Path:
        """A path within the fragment: a snippet of resources is expanded as if it stood under `Resources`."""
        return path[1:] if self._holds_resources and path[:1] == ("Resources",) else path

    def defines(self, name: str) -> bool:
        return name in self.parameters or name in self.resources.entries

    def is_ordinary(self, name: str) -> bool:
        """Whether it names a parameter or resource that no loop has to do with. Most names do."""
        return name in self.resources.plain or (name in self.parameters and name not in self.resources.loops)

    def is_resource(self, name: str) -> bool:
        return name in self.resources.entries or name in self.resources.copies

    def condition(self, name: str) -> Json:
        if name in self.conditions.plain:
            return self._render_plain("Conditions", name)
        if found := self.conditions.find(name):
            return self._renderer(found[0])(found[1])
        for loop in self.conditions.loops.values():
            if name.startswith(loop.name) and loop.is_waiting:
                loop.plan.get()  # Raises, and shows the cycle.
        near = (name, [*self.conditions.plain, *self.conditions.copies])
        raise Unknown(f"There is no condition named {show(name)}.", "For an expression, write !Ref before it.", near)

    @property
    def loop_count(self) -> int:
        return self.deeper_loops + sum(len(section.loops) for section in self.sections.values())

    @property
    def copy_count(self) -> int:
        return sum(len(section.copies) for section in self.sections.values())

    def expand(self) -> Json:
        try:
            return self._expand()
        except ExpansionError as error:
            raise ExpansionError(
                found._replace(path=self.own_path(found.path)) for found in error.diagnostics
            ) from None

    def _expand(self) -> Json:
        for section in filter(lambda section: section.entries, self.sections.values()):
            with self._at(section.name):
                section.check_quota()
            for loop in section.loops.values():
                with self._at(*loop.site.path):
                    loop.plan.get()
        result = self._expand_snippet() if self.is_snippet else self._expand_template()
        self.report.close()
        if self.budget.spent > self.budget.limits.template_bytes:
            self._measure(result)
        self.report.close()
        return result

    @contextmanager
    def _at(self, *path: str | int) -> Iterator[None]:
        """Reports a fault at this place and goes on."""
        try:
            yield
        except Fault as fault:
            self.report.add(fault, path)
        except RecursionError:
            self.report.add(self.budget.too_deep(), path)

    def _admit(self) -> dict[str, dict[str, str]]:
        """Checks and charges the input. Returns the JSON text of each entry, by section."""
        texts: dict[str, dict[str, str]] = {}
        size = 2
        for name, part in self.fragment.items():
            has_entries = isinstance(part, dict) and name in _LOOPED_SECTIONS and not self.is_snippet
            texts[name] = {}
            for key, entry in part.items() if has_entries else [(name, part)]:
                try:
                    texts[name][key] = text = self.budget.admit(entry, 1 + has_entries)
                    size += byte_length(text) + 6 * len(str(key)) + 4
                except Fault as fault:
                    self.report.add(fault, (name, key) if has_entries else (name,))
        self.report.close()
        self.budget.spare(size)
        self.budget.spend(size + 50)
        return texts

    def _expand_template(self) -> Json:
        result = dict(self.fragment)
        for name, section in self.sections.items():
            if section.entries:
                result[name] = self._expand_section(section)
                if not result[name]:
                    del result[name]
        if "Globals" in result and self.is_native:
            with self._at("Globals"):
                result["Globals"] = standalone(self.site("Globals").renderer(result["Globals"])((None,)))
        if "Resources" not in result and not self.report.has_faults:
            first = next(iter(self.resources.loops), None)
            fault = Fault("The loops leave no resource, and a stack needs one.", "Add one that is always there.")
            self.report.add(fault, ("Resources", first) if first else ("Resources",))
        return result

    def _expand_snippet(self) -> Json:
        if self._holds_resources:
            return self._expand_section(self.resources)
        with self._at():
            if _is_resource(self.fragment) and loop_keywords("Resources", self.fragment):
                raise Fault("A snippet inside a resource cannot copy it.", "Move Fn::Transform up to Resources.")
            return standalone(self.site().renderer(self.fragment)((None,))) if self.is_native else self.fragment
        return None

    def _expand_section(self, section: Section) -> dict[str, Json]:
        result: dict[str, Json] = {}
        texts = self._texts.get(section.name, {})
        for name, entry in section.entries.items():
            if name not in section.loops and not (self.is_native and self._screen.may_change(texts.get(name, "Each"))):
                result[name] = entry
                continue
            before = self.budget.spent
            with self._at(section.name, name):
                if name in section.loops:
                    self._add_copies(section.loops[name], result)
                elif (body := self._render_plain(section.name, name)) is not _DROPPED:
                    result[name] = body
            self._charges[section.name, name] = self.budget.spent - before
        return result

    def _render_plain(self, section: str, name: str) -> Json:
        entry, copy = self.sections[section].entries[name], Copy(name)
        render = compile_entry(entry, self.site(section, name)) if self.is_native else None
        body = standalone(render(copy.scope)) if render else entry
        return _DROPPED if copy.dropped else body

    def _renderer(self, loop: NamedLoop) -> Callable[[Copy], Json]:
        if loop not in self._renderers:
            self._renderers[loop] = Lazy(loop.name, loop.compile, self.trail)
        return self._renderers[loop].get()

    def _add_copies(self, loop: NamedLoop, result: dict[str, Json]) -> None:
        render = self._renderer(loop)
        for copy in loop.plan.get().copies:
            try:
                body = render(copy)
            except Fault as fault:
                loop.site.report(fault, copy.scope)
                if self.report.is_saturated:
                    return
                continue
            if not copy.dropped:
                result[copy.name] = body
            if self.trace:
                self.trace.note(result, copy.name, loop.site.path)

    def _measure(self, result: Json) -> None:
        with self._at(*max(self._charges, key=self._charges.__getitem__, default=())):
            size, limit = json_size(result), self.budget.limits.template_bytes
            if size > limit:
                raise Overrun(
                    f"The result would be {size:,} bytes, over CloudFormation's limit of {limit:,}.",
                    "Make fewer or smaller copies, or loop over nested stacks.",
                )


def _as_string(declaration: Json) -> Json:
    return declaration | {"Type": "String"} if value_type(declaration) == "Number" else declaration


def _is_resource(node: Json) -> bool:
    return isinstance(node, dict) and isinstance(node.get("Type"), str) and "::" in node["Type"]
