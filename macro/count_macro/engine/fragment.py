"""The input of one run, checked against the limits: a whole template, or a snippet that `Fn::Transform` sends."""

from collections.abc import Iterable, Mapping

from .diagnostics import Fault, Path, Report
from .limits import BYTES_PER_CHARACTER, Budget
from .parameters import PSEUDO, value_type
from .values import Json, byte_length, encode

LOOPED_SECTIONS = ("Conditions", "Resources", "Outputs")


class Fragment:
    """`template` is the tree as a template: a snippet of resources is expanded as if it stood under `Resources`."""

    def __init__(self, tree: dict[str, Json], budget: Budget) -> None:
        self.tree = tree
        self.is_snippet = not isinstance(tree.get("Resources"), dict)
        self.holds_resources = self.is_snippet and any(map(is_resource, tree.values()))
        self.template = tree if not self.is_snippet else {"Resources": tree} if self.holds_resources else {}
        self._texts: dict[Path, str] = {}
        self._admit(budget)

    def _admit(self, budget: Budget) -> None:
        report, size = Report(), 2
        for name, part in self.tree.items():
            has_entries = isinstance(part, dict) and name in LOOPED_SECTIONS and not self.is_snippet
            size += BYTES_PER_CHARACTER * len(str(name)) + 6
            for key, entry in part.items() if has_entries else [(name, part)]:
                path = (name, key) if has_entries else (name,)
                try:
                    self._texts[path] = text = budget.admit(entry, len(path))
                    size += byte_length(text) + BYTES_PER_CHARACTER * len(str(key)) + 4
                except Fault as fault:
                    report.add(fault, path)
        report.close()
        budget.spare(size)
        budget.spend(size)

    def section(self, name: str) -> dict[str, Json]:
        section = self.template.get(name)
        return section if isinstance(section, dict) else {}

    def declarations(self, given: Iterable[str], outer: Mapping[str, Json] | None) -> dict[str, Json]:
        """A snippet has none of its own. `outer` are those of its template, which only a local run has."""
        if not self.is_snippet:
            return self.section("Parameters")
        if outer is None:
            return {name: {} for name in given if name not in PSEUDO}
        # A preview must not know more than the deployed macro, which is sent a Number as text.
        return {
            name: each | {"Type": "String"} if value_type(each) == "Number" else each for name, each in outer.items()
        }

    def text_of(self, section: str, name: str) -> str:
        """An entry's compact JSON."""
        return self._texts[(name,) if self.is_snippet else (section, name)]

    def mentions(self, word: str) -> bool:
        return any(word in text or word == path[-1] for path, text in self._texts.items())

    def spells_out(self, text: str) -> bool:
        """Whether the text is one of the fragment's own strings, and so no secret."""
        return self.mentions(encode(text))

    def own_path(self, path: Path) -> Path:
        return path[1:] if self.holds_resources and path[:1] == ("Resources",) else path


def is_resource(node: Json) -> bool:
    return isinstance(node, dict) and isinstance(node.get("Type"), str) and "::" in node["Type"]
