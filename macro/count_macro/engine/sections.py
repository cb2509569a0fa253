"""The names of one section: those that are written, and those that its loops make."""

import math
import re
from collections.abc import Callable, Container, Iterable

from ..core.diagnostics import Fault, Overrun, shorten, show, show_all
from ..core.templates import is_sam
from ..core.values import Json
from .logical_ids import check_name
from .named_loops import NamedLoop
from .scope import Copy

_NUMBERED = re.compile(r"[0-9]+(?:x[0-9]+)*")
_FOREIGN_PLACEHOLDER = re.compile(r"[$&]\{")


class Section:
    """The entries of Resources, Outputs or Conditions, and the copies planned so far.

    No copy may take a name in `parameters`, and there may be at most `quota` names.
    """

    def __init__(self, name: str, parameters: Container[str], quota: int | None) -> None:
        self.name, self._parameters, self._quota = name, parameters, quota
        self.entries: dict[str, Json] = {}
        self.loops: dict[str, NamedLoop] = {}
        self.plain: dict[str, Json] = {}
        self.copies: dict[str, tuple[NamedLoop, Copy]] = {}
        self._open_names: list[tuple[str, str]] = []
        self._name_lengths: list[int] = []
        self._kept: dict[str, NamedLoop] = {}
        self._free: list[NamedLoop] = []

    def read(self, entries: dict[str, Json], read_loop: Callable[[str, str, Json], NamedLoop | None]) -> None:
        """Sorts the entries into loops and plain ones. `read_loop` gives an entry's loop, if it has one."""
        self.entries = entries
        for key, entry in entries.items():
            if not isinstance(key, str) or key.startswith("Fn::"):
                self._open_names += _open_names(key, entry)
            elif loop := read_loop(self.name, key, entry):
                self.loops[key] = loop
            else:
                self.plain[key] = entry
        self._room = math.inf if self._quota is None else self._quota - len(self.plain)
        if not self.loops:
            return
        longest_first = sorted(self.loops, key=len, reverse=True)
        self._name_lengths = list(dict.fromkeys(map(len, longest_first)))
        self._loop_names = re.compile("|".join(re.escape(name) for name in longest_first if name) or "(?!)")
        self._kept = {name: loop for loop in self.loops.values() for name in loop.kept_names}
        self._free = [loop for loop in self.loops.values() if loop.names_freely]

    def check_quota(self) -> None:
        if len(self.copies) > self._room:
            raise Overrun(
                f"The template would have more than CloudFormation's limit of {self._quota:,} {self.name.lower()}.",
                "Make fewer, or loop over nested stacks.",
            )

    def register(self, loop_name: str, planned: Iterable[Copy]) -> list[Copy]:
        """Claims the names of a loop's copies, and stops at the first that is over the quota."""
        loop = self.loops[loop_name]
        copies = []
        for copy in planned:
            name = copy.name
            check_name(name, self.name)
            if name in self.copies or name in self._parameters or (name in self.entries and name != loop.name):
                raise self._clash(copy)
            self.copies[name] = loop, copy
            copies.append(copy)
            if len(self.copies) > self._room:
                self.check_quota()
        return copies

    def _clash(self, copy: Copy) -> Fault:
        if copy.name in self.copies:
            loop, other = self.copies[copy.name]
            rival = f"the copy of {shorten(loop.name)} with the key {show_all(other.keys)}"
        else:
            rival = f"{self.name if copy.name in self.entries else 'Parameters'}.{copy.name}"
        cause = f"The copy with the key {show_all(copy.keys)} would be named {show(copy.name)}, as {rival} is."
        return Fault(cause, "Set the names apart with Key, Keep or LogicalId.")

    def find(self, name: str) -> tuple[NamedLoop, Copy] | None:
        """The copy with this name. It plans only the loops that could make it."""
        for loop in (*self._prefixes(name), *self._free):
            if name in self.copies:
                break
            if not loop.is_waiting:
                loop.plan.get()
        return self.copies.get(name)

    def loops_named_in(self, text: str) -> set[str]:
        """The loops whose name is a part of the text."""
        return set(self._loop_names.findall(text)) if self.loops else set()

    def claimant(self, name: str) -> NamedLoop | None:
        """The loop whose copy a name that is written out seems to mean: `Web3`, a kept name, or SAM's `FnRole`."""
        if name in self.plain:
            return None
        if name in self._kept:
            return self._kept[name]
        for loop in self._prefixes(name):
            if loop.name != name and is_sam(loop.entry) and not name.startswith("Serverless"):
                return loop
            if _NUMBERED.fullmatch(name, len(loop.name)) and not loop.shape.busy and loop.counts:
                return loop
        return None

    def resolves(self, name: str) -> bool:
        """Whether the name exists, or a later transform could define it."""
        if self.find(name) or any(name.startswith(start) and name.endswith(end) for start, end in self._open_names):
            return True
        loop = self.claimant(name)
        if loop is None or name in self._kept or not is_sam(loop.entry):
            return False
        if loop.counts and _NUMBERED.fullmatch(name, len(loop.name)):
            return False
        starts = (name[:end] for end in range(1, min(len(name), 256)) if not name[end].isdigit())
        return any(start in self.plain or start in self.copies for start in starts)

    def _prefixes(self, name: str) -> list[NamedLoop]:
        """The loops whose name starts this one, longest first."""
        return [self.loops[name[:end]] for end in self._name_lengths if end <= len(name) and name[:end] in self.loops]


def _open_names(key: object, entry: Json) -> list[tuple[str, str]]:
    """How the names start and end that `Fn::ForEach` or `Fn::Transform` may add to the section."""
    if not (isinstance(entry, list) and len(entry) == 3 and isinstance(entry[2], dict)):
        return [("", "")] if key == "Fn::Transform" else []
    found = []
    for name, inner in entry[2].items():
        if str(name).startswith("Fn::"):
            found += _open_names(name, inner)
        else:
            found.append((_FOREIGN_PLACEHOLDER.split(str(name))[0], str(name).rpartition("}")[2]))
    return found
