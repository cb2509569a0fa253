"""What the stages share during one call of the macro on one fragment."""

from collections.abc import Callable, Mapping

from . import on_demand
from .compatibility import COUNT, EXPLODE
from .diagnostics import Report, Unknown, show
from .entries import compile_copies, compile_entry
from .evaluation import Evaluator
from .fragment import LOOPED_SECTIONS, Fragment
from .lazy import Lazy, Trail
from .limits import Budget, Limits
from .parameters import Parameters
from .planning import NamedLoop
from .rendering import compile_mapping, compile_node
from .scope import Copy, Render
from .sections import Section
from .site import Place, Role, Site
from .values import OMITTED, Json, Spread, standalone


class Run:
    # For the stages that the walk itself is built from, which cannot import it.
    compile_mapping = staticmethod(compile_mapping)
    compile_copies = staticmethod(compile_copies)

    def __init__(
        self,
        tree: dict[str, Json],
        values: Mapping[str, Json],
        macro_name: str,
        limits: Limits,
        *,
        trace: bool = False,
        declared: Mapping[str, Json] | None = None,
    ) -> None:
        self.macro_name, self.is_native = macro_name, macro_name not in (COUNT, EXPLODE)
        self.budget = Budget(limits)
        self.fragment = fragment = Fragment(tree, self.budget)
        # A snippet cannot tell which parameters are secret.
        self.report = Report(fragment.spells_out if fragment.is_snippet else None)
        self.trail = Trail(self.budget)
        self.trace = on_demand.tracing.Trace(tree) if trace else None
        self.parameters = Parameters(fragment.declarations(values, declared), values)
        self.mappings = fragment.section("Mappings")
        self.evaluator = Evaluator(self.parameters, self.mappings, self, self.trail)
        quotas = {"Resources": limits.resources, "Outputs": limits.outputs}
        self.sections = {
            name: Section(name, fragment.section(name), self, quotas.get(name)) for name in LOOPED_SECTIONS
        }
        self.resources, self.conditions = self.sections["Resources"], self.sections["Conditions"]
        self.has_named_loops = bool(self.resources.loops or self.conditions.loops)
        self.deeper_loops = 0
        # What many places ask for: compiled expressions, and lists of copies with their sizes.
        self.listings: dict[object, dict[object, tuple[Spread, int]]] = {}
        self.expressions: dict[object, tuple[Render | None, object]] = {}
        self._renderers: dict[NamedLoop, Lazy[Callable[[Copy], Json]]] = {}

    def site(self, *path: str) -> Site:
        return Site(path, Role.VALUE, Place.WHOLE, ("", ""), self, {})

    def compile(self, node: Json, site: Site) -> Render | None:
        render, trace = compile_node(node, site), self.trace
        return (lambda scope: trace.note_made(render(scope), site.path)) if render and trace else render

    def defines(self, name: str) -> bool:
        return name in self.parameters or name in self.resources.entries

    def is_ordinary(self, name: str) -> bool:
        """Whether it names a parameter or resource that no loop has to do with. Most names do."""
        return name in self.resources.plain or (name in self.parameters and name not in self.resources.loops)

    def is_resource(self, name: str) -> bool:
        return name in self.resources.entries or name in self.resources.copies

    def condition(self, name: str) -> Json:
        if name in self.conditions.plain:
            return self.render_plain("Conditions", name)
        if found := self.conditions.find(name):
            return self.renderer(found[0])(found[1])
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

    def render_plain(self, section: str, name: str) -> Json:
        """An entry that is no loop; `OMITTED` if it is an output that is dropped."""
        entry, copy = self.sections[section].entries[name], Copy(name)
        render = compile_entry(entry, self.site(section, name)) if self.is_native else None
        body = standalone(render(copy.scope)) if render else entry
        return OMITTED if copy.dropped else body

    def renderer(self, loop: NamedLoop) -> Callable[[Copy], Json]:
        if loop not in self._renderers:
            self._renderers[loop] = Lazy(loop.name, loop.compile, self.trail)
        return self._renderers[loop].get()
