"""Proves that an edited text deploys what the original does, whatever the parameters, region and account.

It knows nothing of how loops are proposed. It reads the text again, runs the macro's own engine on it, and compares.
The engine is a pure function of the template and of the values that it reads, so a result for which it read no value
is the result for all values. Entries that do need a value are set aside, and the rest is proved without them.
"""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cached_property
from typing import TypeAlias

from ...core.diagnostics import Diagnostic, ExpansionError, Path, place_name
from ...core.placeholders import Placeholder, Token, tokenize
from ...core.templates import listed_transforms, rewrite, section, walk, with_value
from ...core.values import Json, function_name
from ...documents.document import Document, Include
from ...documents.reader import parse_template
from ...engine.expansion import Expansion, apply_macros, macro_names
from ...engine.planner.keep import written_names
from ...engine.syntax.loops import (
    EXPANDED_SECTIONS,
    LOOPED_SECTIONS,
    MACRO_NAME,
    SHARED,
    SHARED_PARTS,
    is_named_loop,
    long_form,
    loop_keywords,
    loop_value,
    shared_block,
)
from ...inputs.includes import Includes, inlined
from ...inputs.project import project_for
from ...reporting.findings import InputError
from .editing.spans import Span

Entry: TypeAlias = tuple[str, str]  # A section, or `Let` or `Loops`, and a name in it.

_ABSENT = object()
_ANY = "\0"  # In a name, a part that the macro computes.
_WORD = re.compile(rf"[\w&:{_ANY}]+")
_NAMING = ("Ref", "Fn::GetAtt", "DependsOn")
# No proof may rest on whether a condition that is set aside holds, so its stand-in asks for a value.
_STAND_INS = {
    "Conditions": {"Fn::Equals": [{"Ref": "AWS::Region"}, ""]},
    "Resources": {"Type": "Custom::Aside"},
    "Let": "",
    "Loops": ["aside"],
}


class Unproved(Exception):
    """Its text says why. It quotes no parameter's value, since none is ever read."""

    entries: frozenset[Path] = frozenset()  # Those at fault, where that is known.


class NeedsValues(Unproved):
    """The engine asked for a value, and stopped at `entries`."""

    def __init__(self, asked: list[str], faults: Iterable[Diagnostic]) -> None:
        names = " or ".join(list(dict.fromkeys(asked))[:3])
        super().__init__(f"What the macro makes of it depends on {names}, so it cannot be compared for every value.")
        self.entries = frozenset(fault.path[2:4] if fault.path[:2] == SHARED else fault.path[:2] for fault in faults)


class Proof:
    """Compares texts with an original. Raises `Unproved` if no text could be, and `InputError` if it has faults."""

    def __init__(self, original: Document, macro_name: str | None) -> None:
        self._name, self._macro_name = original.name, macro_name
        self._comments = [comment.text for comment in Span.of(original).comments]
        tree, own = original.tree, macro_name or MACRO_NAME
        listed = listed_transforms(tree["Transform"]) if "Transform" in tree else []
        if own in listed[1:]:
            raise Unproved(f"Another transform runs before {own}, and would see the loops. List {own} first.")
        if place := _foreign_snippet(tree, own):
            raise Unproved(f"The Fn::Transform at {place} brings in text that the macro would see, and fold cannot.")
        self._includes, unread = _data_files(original) if own in listed else ([], None)
        tree = inlined(tree, self._includes)
        self._aside = _Aside(tree)
        try:
            self._expected = self._baseline(tree, may_set_aside=own in listed)
        except ExpansionError as error:
            if unread:
                raise Unproved(
                    f"The macro needs the included file at {_place(unread)}, which fold cannot read."
                ) from None
            if own in listed:
                raise original.refusal(error) from None
            raise Unproved(f"The macro would refuse the template as it is. {_first(error.diagnostics)}") from None
        uses_macro = any(name in listed for name in macro_names(tree, macro_name))
        if not uses_macro and (place := _difference(self._expected, _comparable(tree))):
            raise Unproved(f"The template does not list {own} under Transform, and listing it would change {place}.")

    @property
    def fixed(self) -> frozenset[Entry]:
        """The entries that must stay as they are."""
        return self._aside.fixed

    def check(self, text: str) -> Document:
        """The text as a document, or `Unproved`."""
        try:
            document = parse_template(text, self._name)
            if listed_transforms(document.tree.get("Transform"))[:1] != [self._macro_name or MACRO_NAME]:
                raise Unproved("The macro would not be the first transform.")
            tree = inlined(document.tree, self._includes)
            deployed, expansion = self._deployed(tree)
        except InputError as error:
            raise Unproved(f"The edited text would not read. {error.findings[0].cause}") from None
        except ExpansionError as error:
            raise Unproved(f"The macro would refuse it. {_first(error.diagnostics)}") from None
        if place := _difference(self._expected, deployed):
            raise Unproved(f"It would change {place}.")
        if self.fixed:
            self._aside.check(tree, expansion)
        if not all(comment.lstrip("# \t") in text for comment in self._comments):
            raise Unproved("A comment would be lost.")
        return document

    def _baseline(self, tree: Json, *, may_set_aside: bool) -> Json:
        while True:
            try:
                return self._deployed(tree)[0]
            except NeedsValues as need:
                if not (may_set_aside and self._aside.take(need.entries)):
                    raise

    def _deployed(self, tree: Json) -> tuple[Json, Expansion]:
        """With no `Default` to fall back on, the engine stops at each entry that reads a parameter."""
        values = _NoValues()
        declared = {"Parameters": tree["Parameters"]} if "Parameters" in tree else {}
        bare = rewrite(declared, lambda path, node: None if path[2:] == ("Default",) else node)
        try:
            expansion = apply_macros(self._aside.rest_of(tree) | bare, values, macro_name=self._macro_name)
        except ExpansionError as error:
            if values.asked:
                raise NeedsValues(values.asked, error.diagnostics) from None
            raise
        if asked := [*values.asked, *expansion.values_used]:
            raise NeedsValues(asked, ())
        return _comparable(expansion.template | declared), expansion


class _Aside:
    """The entries that cannot be expanded without a value, and those that name their copies.

    They must stay as they are, and so must all the template's loops and shared values. The engine treats a copy as it
    does a written entry, but for three things: the loop's name is taken, and means its copies; `DependsOn` and outputs
    heed a copy's `Condition`; and only a written condition excuses a loop's options. `check` rules those out, so the
    fixed entries expand as they did. The rest names no copy of theirs, so it expands as it does beside their stand-ins.
    """

    def __init__(self, original: Json) -> None:
        self._entries = _entries(original)
        self._parameters = section(original, "Parameters")
        self._copy_names: dict[Entry, list[str]] = {}
        self._places: set[Entry] = set()
        self.fixed: frozenset[Entry] = frozenset()

    def take(self, paths: Container[Path]) -> bool:
        """Sets these entries aside with all that name their copies, and tells whether any was new."""
        found = {place for place in self._entries if place in paths} - self._places
        if not found:
            return False
        written = {name for _, name in self._entries}.union(self._parameters)
        while found:
            self._places |= found
            loops = list(filter(self._is_loop, found))
            self._copy_names |= {place: _copy_names(place, self._entries[place]) for place in loops}
            named = [place for place in loops if place[0] != "Outputs"]  # Nothing can refer to an output.
            names = {name for _, name in named} | {name for kind, name in found if kind in SHARED_PARTS}
            copies = _pattern(name for place in named for name in self._copy_names[place])
            found = {
                place
                for place, words in self._mentions.items()
                if place not in self._places and (words & names or any(map(copies.fullmatch, words - written)))
            }
        shared = (place for place in self._entries if place[0] in SHARED_PARTS)
        self.fixed = frozenset(self._places.union(filter(self._is_loop, self._entries), shared))
        return True

    def rest_of(self, tree: Json) -> Json:
        """The stand-ins keep the names taken."""
        for kind, name in self._places:
            path = (*SHARED, kind, name) if kind in SHARED_PARTS else (kind, name)
            tree = with_value(tree, path, _STAND_INS.get(kind, {}))
        return tree

    def check(self, tree: Json, rest: Expansion) -> None:
        """`rest` is what became of the edited tree without them."""
        entries, results = _entries(tree), _entries(rest.template)
        for place in sorted(self.fixed):
            if _difference(self._entries[place], entries.get(place)):
                raise Unproved(f"It would change {_place(place)}, which cannot be compared for every value.")
        new_loops = {copy: (copy[0], origin.loop) for copy, origin in rest.origins.items()}
        new_loops = {copy: loop for copy, loop in new_loops.items() if loop not in self.fixed}
        new_tables = [("Resources", name) for kind, name in sorted(entries.keys() - self.fixed) if kind == "Loops"]
        for place, names in sorted(self._copy_names.items()):
            for kind, name in (*new_loops.values(), *new_tables):
                if kind == place[0] and _pattern(names).fullmatch(name):
                    raise Unproved(f"For some values, a copy of {_place(place)} could be named {name} too.")
        conditional = [copy for copy in new_loops if copy[0] == "Conditions" or "Condition" in results[copy]]
        telling = dict.fromkeys(name for kind, name in (*new_loops.values(), *conditional) if kind != "Outputs")
        for place in sorted(self.fixed):
            for name in filter(_pattern(self._mentions[place]).fullmatch, telling):
                raise Unproved(f"{_place(place)} may refer to {name}, and cannot be compared for every value.")

    @cached_property
    def _mentions(self) -> dict[Entry, set[str]]:
        return {place: set(_mentions(entry)) for place, entry in self._entries.items()}

    def _is_loop(self, place: Entry) -> bool:
        kind, entry = place[0], self._entries[place]
        return kind in LOOPED_SECTIONS and is_named_loop(kind, entry)


def _entries(tree: Json) -> dict[Entry, Json]:
    holders = dict.fromkeys(EXPANDED_SECTIONS, tree) | dict.fromkeys(SHARED_PARTS, shared_block(tree))
    return {(kind, name): entry for kind in holders for name, entry in section(holders[kind], kind).items()}


def _copy_names(place: Entry, entry: Json) -> list[str]:
    """The names that a loop's copies can have. A count's key starts with a digit."""
    keywords = loop_keywords(place[0], entry)
    if not keywords:
        return [_ANY]  # Explode takes names from its mapping.
    options = long_form(keywords[0][-1], loop_value(entry, keywords[0]))
    if any(function_name(node) for _, node in walk([options.get("LogicalId"), options.get("Keep")])):
        return [_ANY]
    if "LogicalId" in options:
        names = [str(options["LogicalId"])]
    elif "Count" in options:
        names = [f"{place[1]}{digit}{_ANY}" for digit in range(10)]
    else:
        names = [place[1] + _ANY]
    return [_outline(_tokens(name)) for name in (*names, *written_names(options.get("Keep")))]


def _mentions(entry: Json) -> Iterator[str]:
    """Every word in its texts, with `_ANY` for a placeholder. Where a name belongs, that alone is a word too."""
    for path, node in walk(entry):
        steps = [step for step in path if step not in ("Yield", "Fn::If") and not isinstance(step, int)]
        is_name = bool(steps) and steps[-1] in _NAMING and path[-2:] not in (("Fn::GetAtt", 1), ("Fn::If", 0))
        if isinstance(node, str):
            yield from _words(_tokens(node), is_name=is_name)
        elif is_name and function_name(node) not in (None, "Fn::If"):
            yield _ANY


def _words(tokens: list[Token], *, is_name: bool) -> Iterator[str]:
    text = _outline(tokens)
    yield from (word for word in _WORD.findall(text) if word.strip(_ANY) or (is_name and text.startswith(word)))
    for token in tokens:
        if isinstance(token, Placeholder):
            yield from _words(token.tokens, is_name=True)


def _tokens(text: str) -> list[Token]:
    return tokenize(text.replace("%d", "${}"))


def _outline(tokens: list[Token]) -> str:
    return re.sub(f"{_ANY}+", _ANY, "".join(token if isinstance(token, str) else _ANY for token in tokens))


def _pattern(names: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(re.escape(name).replace(_ANY, rf"[\w&{_ANY}]*") for name in names) or "(?!)")


class _NoValues(Mapping[str, Json]):
    """Has no values, and notes each that is asked for."""

    def __init__(self) -> None:
        self.asked: list[str] = []

    def __getitem__(self, name: str) -> Json:
        self.asked.append(name)
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter(())

    def __len__(self) -> int:
        return 0


def _data_files(original: Document) -> tuple[list[Include], Path | None]:
    """The included files that are the same for every parameter value, and the place of one that is not at hand."""
    folders = project_for(original.path).folders if original.path else ()
    try:
        resolved = Includes(folders).resolve(original, {})
    except InputError as error:
        raise Unproved(f"{error.first_error.file}: {error.first_error.cause}") from None
    unread = [finding.path for finding in resolved.unread]
    unread += [include.holder for include in resolved.includes if include.values_used]
    return [include for include in resolved.includes if not include.values_used], next(iter(unread), None)


def _foreign_snippet(tree: Json, own: str) -> str | None:
    """Where another macro can add an entry, which may share a loop's name, or add a `Count` to one."""
    for path, node in walk(tree):
        is_shallow = not path or (path[0] in LOOPED_SECTIONS and (len(path) <= 2 or path[2:] == ("Properties",)))
        is_snippet = isinstance(node, dict) and "Fn::Transform" in node
        if is_shallow and is_snippet and listed_transforms(node["Fn::Transform"]) != [own]:
            return _place(path)
    return None


def _comparable(template: Json) -> Json:
    """`Fn::GetAtt` as text is the same as its list, and one transform the same as a list of it. Nothing else is."""

    def spelled_out(path: Path, node: Json) -> Json:
        if path == ("Transform",) and not isinstance(node, list):
            return [node]
        return node.split(".", 1) if path[-1:] == ("Fn::GetAtt",) and isinstance(node, str) else node

    return {key: value for key, value in rewrite(template, spelled_out).items() if (key, value) != ("Transform", [])}


def _difference(old: Json, new: Json, path: Path = ()) -> str | None:
    """The first place that differs, in value, type or list order."""
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return None if type(old) is type(new) and old == new else _place(path)
    for step in old | new:
        if place := _difference(old.get(step, _ABSENT), new.get(step, _ABSENT), (*path, step)):
            return place
    return None


def _place(path: Path) -> str:
    return place_name(path) if path else "the top level"


def _first(faults: tuple[Diagnostic, ...]) -> str:
    return f"{faults[0].place}: {faults[0].cause}"
