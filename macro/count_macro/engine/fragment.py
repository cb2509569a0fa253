"""The input of one run: a whole template, or a snippet that `Fn::Transform` sends. Most of it needs no work."""

import re
from collections.abc import Mapping
from functools import cached_property

from ..core.diagnostics import Fault, Path, Report
from ..core.limits import BYTES_PER_CHARACTER, Limits, admit
from ..core.parameters import PSEUDO, value_type
from ..core.templates import is_resource, section, strings
from ..core.values import Json, byte_length, encode
from .syntax.loops import LOOPED_SECTIONS, MACRO_NAME, inner_loops, models, shared_block, written_loops

# A search for a pattern that starts with fixed text is ten times as fast as one for alternatives.
_MOST_SEPARATE_SEARCHES = 10
# The end of a selector, which is an error on a name that is not looped.
_SELECTORS = (r'\)[".]', r'\][".]')
# A Ref or placeholder that is more than a name, which needs no loop.
_EXPRESSIONS = (r'Ref":"[\w:.]*+[^"]', r"\$\{[\w:.]*+[^}!]")


class Fragment:
    """A template or snippet that is within the limits.

    `template` is the tree as a template: a snippet of resources is expanded as if it stood under `Resources`.
    """

    def __init__(self, tree: dict[str, Json], limits: Limits) -> None:
        self.tree = tree
        self.is_snippet = not isinstance(tree.get("Resources"), dict)
        self.holds_resources = self.is_snippet and any(map(is_resource, tree.values()))
        self.template = tree
        if self.is_snippet:
            self.template = {"Resources": tree} if self.holds_resources else {}
        self._texts: dict[Path, str] = {}
        self.size = self._admit(limits)  # An upper bound, in bytes of JSON.

    def _admit(self, limits: Limits) -> int:
        report, size = Report(), 2
        for name, part in self.tree.items():
            has_entries = isinstance(part, dict) and name in LOOPED_SECTIONS and not self.is_snippet
            size += BYTES_PER_CHARACTER * len(str(name)) + 6
            entries = part if has_entries else {name: part}
            for key, entry in entries.items():
                path = (name, key) if has_entries else (name,)
                try:
                    self._texts[path] = text = admit(entry, limits, len(path))
                    size += byte_length(text) + BYTES_PER_CHARACTER * len(str(key)) + 4
                except Fault as fault:
                    report.add(fault, path)
        report.close()
        return size

    def section(self, name: str) -> dict[str, Json]:
        found = self.template.get(name)
        return found if isinstance(found, dict) else {}

    def declarations(self, given: Mapping[str, Json], outer: Mapping[str, Json] | None) -> dict[str, Json]:
        """A snippet has none of its own. `outer` are those of its template, which only a local run has."""
        if not self.is_snippet:
            return self.section("Parameters")
        if outer is None:
            kinds = {name: "CommaDelimitedList" if isinstance(given[name], list) else "String" for name in given}
            return {name: {"Type": kind} for name, kind in kinds.items() if name not in PSEUDO}
        # A preview must not know more than the deployed macro, which is sent a Number as text.
        return {
            name: each | {"Type": "String"} if value_type(each) == "Number" else each for name, each in outer.items()
        }

    def text_of(self, section: str, name: str) -> str:
        """An entry's compact JSON."""
        return self._texts[(name,) if self.is_snippet else (section, name)]

    def spells_out(self, text: str) -> bool:
        """Whether the text is one of the fragment's own strings, and so no secret."""
        return text in self._strings

    @cached_property
    def _strings(self) -> frozenset[str]:
        return frozenset(strings(list(self.tree.values())))

    @cached_property
    def liked(self) -> frozenset[str]:
        """The loops that another is `Like`."""
        block = shared_block(self.template)
        found = [*written_loops(self.template, MACRO_NAME), *inner_loops(block, ())]
        loops = [node for path, node in found if path[-1] == "ForEach"] + list(section(block, "Loops").values())
        return frozenset(name for node in loops for name in models(node))

    def own_path(self, path: Path) -> Path:
        return path[1:] if self.holds_resources and path[:1] == ("Resources",) else path


class Screen:
    """Tells from an entry's JSON text that the macro has nothing to do in it, which halves a large template's time.

    It may pass on an entry that turns out to need no change, but must never hold back one that does.
    `loops` has the names that the macro acts on, and tells for each whether it is a SAM resource.
    """

    def __init__(self, loops: list[tuple[str, bool]]) -> None:
        # A reference starts a string or a placeholder, and only the names that SAM makes go on with a letter.
        # In a script, the name ends a word.
        names = [(re.escape(encode(name)[1:-1]), "" if is_sam else "(?![A-Za-z])") for name, is_sam in loops]
        if len(names) > _MOST_SEPARATE_SEARCHES:
            patterns = ['["{](?:' + "|".join(name + end for name, end in names) + ")"]
            patterns.append("(?:" + "|".join(name for name, _ in names) + r")(?!\w)")
        else:
            patterns = [rf'{name}(?:(?<=["{{]{name}){end}|(?!\w))' for name, end in names]
        patterns += [*_EXPRESSIONS, *(_SELECTORS if loops else ())]
        self._searches = [re.compile(pattern).search for pattern in patterns]

    def may_change(self, text: str) -> bool:
        # `Each` is also in ForEach.
        return "Each" in text or "Fn::Contains" in text or any(search(text) for search in self._searches)
