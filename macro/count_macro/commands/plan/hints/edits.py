"""Writes the options that give added copies the names of removed resources: a `Keep`, or one `Key` for a group."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ....analysis.nested import Origins
from ....core.diagnostics import Path
from ....core.templates import rewrite, section, strings
from ....core.values import Json, function_name, scalar_text, with_text_keys
from ....documents.document import Document
from ....documents.writer import to_yaml
from ....engine.syntax.loops import DEFAULT_VARIABLE, long_form, loop_keywords, loop_value, without_loop, written_levels
from ....reporting.escaping import printable

_LONGEST_LIST = 120


class LevelPlace(NamedTuple):
    """Where a key comes from: the loop that has the items, and how many inner `ForEach` down its options."""

    loop: str
    depth: int


class KeepEdit(NamedTuple):
    """A new `ForEach` for a loop, in place of its key `replaces`. `option` is the one that it sets, Keep or Key."""

    document: Document
    loop: str
    replaces: str
    for_each: dict[str, Json]
    option: str

    @property
    def numbers(self) -> bool:
        """Whether the loop has a `%d`, which only `Count` fills in."""
        body = _body(self.document.tree, self.loop)
        return self.replaces == "Count" and rewrite(body, _numbered) != body

    @property
    def merges(self) -> bool:
        """Whether the loop is written in the long form, so that the new lines only join it."""
        entry = section(self.document.tree, "Resources")[self.loop]
        return isinstance(entry.get("ForEach"), dict) and entry["ForEach"] == long_form("ForEach", entry["ForEach"])

    @property
    def lines(self) -> str:
        """What a report shows: only what is new if it `merges`, and otherwise the `ForEach` without a long list."""
        if self.merges:
            return self._written_out(
                _news(section(self.document.tree, "Resources")[self.loop]["ForEach"], self.for_each)
            )
        if len(json.dumps(self.for_each.get("In"))) > _LONGEST_LIST:
            return self._written_out({"ForEach": self.for_each | {"In": "(the items, as they stand)"}})
        return self.text

    @property
    def text(self) -> str:
        """The whole `ForEach`."""
        return self._written_out({"ForEach": self.for_each})

    def _written_out(self, entries: dict[str, Json]) -> str:
        """A report may have to escape unusual text, and only in quotes does it then read the same."""
        if self.document.is_json:
            return printable(json.dumps(entries)[1:-1])
        if all(text.isascii() and printable(text) == text for text in strings(entries)):
            return to_yaml(entries)
        return "".join(
            printable(f"{key}: {json.dumps(value, ensure_ascii=False)}") + "\n" for key, value in entries.items()
        )


def _news(before: dict[str, Json], after: dict[str, Json]) -> dict[str, Json]:
    """The entries that are added or changed, at any depth. A `Key` is one value."""
    news = {}
    for key, value in after.items():
        old = before.get(key)
        if key != "Key" and isinstance(old, dict) and isinstance(value, dict) and not function_name(old):
            value, old = _news(with_text_keys(old), with_text_keys(value)), {}
        if value != old:
            news[key] = value
    return news


def applied(edits: Iterable[KeepEdit]) -> dict[str, Json]:
    """The edited source of each file, by its name."""
    trees: dict[str, Json] = {}
    for edit in edits:
        tree: Json = trees.get(edit.document.name, edit.document.tree)
        body = _body(tree, edit.loop)
        body = {**(rewrite(body, _numbered) if edit.numbers else body), "ForEach": edit.for_each}
        trees[edit.document.name] = {**tree, "Resources": section(tree, "Resources") | {edit.loop: body}}
    return trees


def keep_edit(document: Document, loop: str, names: Mapping[tuple[str, ...], str], origins: Origins) -> KeepEdit | None:
    """Names the copies with these keys, beside those that `Keep` names already. None for a loop of a sample macro."""
    written = _written(document.tree, loop)
    if not written:
        return None
    keyword, options = written
    start, present, kept = options.get("Start", 1), options.get("Keep"), {}
    first = scalar_text(start) if isinstance(start, str | int) else ""
    if isinstance(present, dict):
        kept = with_text_keys(present)
    elif isinstance(present, str):
        origin = origins.get(("Resources", present))
        kept = _with_name({}, origin.keys if origin else (first or "1",), present)
    for keys, name in names.items():
        kept = _with_name(kept, keys, name)
    is_short = "Count" in options and "ForEach" not in options and "Key" not in options and list(kept) == [first]
    return KeepEdit(document, loop, keyword, options | {"Keep": kept[first] if is_short else kept}, "Keep")


def key_edit(document: Document, level: LevelPlace, old_keys: Mapping[str, str]) -> KeepEdit | None:
    """Gives items their old keys back, and with that every loop that is `Like` this one its old names."""

    def rekeyed(options: dict[str, Json], depth: int) -> dict[str, Json]:
        if depth:
            return options | {"ForEach": rekeyed(long_form("ForEach", options["ForEach"]), depth - 1)}
        own, known = _unwound(options.get("Key", {"Ref": f"{options.get('As', DEFAULT_VARIABLE)}::Key"}))
        key = own
        for new, old in (known | dict(old_keys)).items():
            key = {"Fn::If": [{"Fn::Equals": [own, new]}, old, key]}
        return options | {"Key": key}

    written = _written(document.tree, level.loop)
    if not written:
        return None
    keyword, options = written
    return KeepEdit(document, level.loop, keyword, rekeyed(options, level.depth), "Key")


def levels_of(source: Json, loop: str) -> list[LevelPlace]:
    """One for each key of the loop's copies. The source has been expanded, so `Like` forms no cycle."""
    written = _written(source, loop)
    levels = []
    for depth, options in enumerate(written_levels(written[1]) if written else ()):
        levels += levels_of(source, options["Like"]) if "Like" in options else [LevelPlace(loop, depth)]
    return levels


def _written(source: Json, loop: str) -> tuple[str, dict[str, Json]] | None:
    """The loop's keyword, and its options in the long form."""
    entry = section(source, "Resources").get(loop)
    steps = next(iter(loop_keywords("Resources", entry)), None)
    return (steps[-1], long_form(steps[-1], loop_value(entry, steps))) if steps else None


def _body(source: Json, loop: str) -> dict[str, Json]:
    entry = section(source, "Resources")[loop]
    return without_loop(entry, loop_keywords("Resources", entry)[0])


def _unwound(key: Json) -> tuple[Json, dict[str, str]]:
    """Takes apart the `Key` of an earlier hint, so that each rename adds one `Fn::If` and does not double them."""
    match key:
        case {"Fn::If": [{"Fn::Equals": [compared, str(new)]}, str(old), rest]}:
            own, known = _unwound(rest)
            if own == compared:
                return own, known | {new: old}
    return key, {}


def _with_name(kept: Json, keys: tuple[str, ...], name: str) -> Json:
    if not keys:
        return name
    level = with_text_keys(kept) if isinstance(kept, dict) else {}
    return {**level, keys[0]: _with_name(level.get(keys[0]), keys[1:], name)}


def _numbered(_: Path, node: Json) -> Json:
    if isinstance(node, dict):
        return {key.replace("%d", "${Each}"): value for key, value in node.items()}
    return node.replace("%d", "${Each}") if isinstance(node, str) else node
