"""Writes the options that give added copies the names of removed resources: a `Keep`, or one `Key` for a group."""

import json
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import NamedTuple

from ....analysis.nested.parts import Origins
from ....core.diagnostics import Path
from ....core.templates import rewrite, section, strings, with_value
from ....core.values import Json, is_record, scalar_text, with_text_keys
from ....documents.document import Document
from ....documents.writer import to_yaml
from ....engine.syntax.loops import (
    DEFAULT_VARIABLE,
    LOOPS,
    long_form,
    loop_keywords,
    loop_value,
    shared_block,
    without_loop,
    written_levels,
)
from ....reporting.escaping import printable

_LONGEST_LIST = 120


class LevelPlace(NamedTuple):
    """Where a key comes from: the loop that has the items, and how many inner `ForEach` down its options."""

    loop: str
    depth: int


class KeepEdit(NamedTuple):
    """New options, `for_each`, for the loop of a resource or for an entry of `Metadata.CountMacro.Loops`.

    They take the place of the key `replaces`. `option` is the one that they set, Keep or Key.
    """

    document: Document
    loop: str
    replaces: str
    for_each: dict[str, Json]
    option: str

    @property
    def is_shared(self) -> bool:
        return self.loop in _shared_loops(self.document.tree)

    @property
    def holder(self) -> Path:
        """The place of the mapping that has the key `replaces`."""
        return LOOPS if self.is_shared else ("Resources", self.loop)

    @property
    def file(self) -> str:
        """The template, or the data file that it includes there."""
        return self.document.source_at((*self.holder, self.replaces, self.option)).name

    @property
    def numbers(self) -> bool:
        """Whether the loop has a `%d`, which only `Count` fills in."""
        if self.replaces != "Count" or self.is_shared:
            return False
        body = _body(self.document.tree, self.loop)
        return bool(rewrite(body, _numbered) != body)

    @property
    def merges(self) -> bool:
        """Whether the options are written in the long form, so that the new lines only join them."""
        before = self._options_in(self.document)
        return isinstance(before, dict) and before == long_form("ForEach", before)

    @property
    def lines(self) -> str:
        """What a report shows: only what is new if it `merges`, and otherwise the options without a long list."""
        if self.merges:
            return self._written_out(_news(self._options_in(self.document), self.for_each))
        if len(json.dumps(self.for_each.get("In"))) > _LONGEST_LIST:
            return self._whole(self.for_each | {"In": "(the items, as they stand)"})
        return self.text

    @property
    def text(self) -> str:
        """All the options, with each include as the template writes it."""
        written = self._options_in(self.document.written)
        if self.merges and isinstance(written, dict):
            return self._whole(_merged(written, _news(self._options_in(self.document), self.for_each)))
        return self._whole(self.for_each)

    def _options_in(self, document: Document) -> Json:
        return reduce(section, map(str, self.holder), document.tree).get(self.replaces)

    def _whole(self, options: dict[str, Json]) -> str:
        return self._written_out({self.loop if self.is_shared else "ForEach": options})

    def _written_out(self, entries: dict[str, Json]) -> str:
        """JSON's spelling is also used in YAML, for two reasons.

        A data file takes no short tags. And a report may have to escape unusual text, which then reads the same only
        in quotes.
        """
        source = self.document.source_at((*self.holder, self.replaces, self.option))
        if source.text.lstrip().startswith("{"):
            return printable(json.dumps(entries)[1:-1])
        is_usual = all(text.isascii() and printable(text) == text for text in strings(entries))
        if is_usual and source is self.document.source:
            return to_yaml(entries)
        return "".join(
            printable(f"{key}: {json.dumps(value, ensure_ascii=False)}") + "\n" for key, value in entries.items()
        )


def _news(before: dict[str, Json], after: dict[str, Json]) -> dict[str, Json]:
    """The entries that are added or changed, at any depth. A `Key` is one value."""
    news = {}
    for key, value in after.items():
        old: Json = before.get(key)
        if key != "Key" and isinstance(value, dict) and is_record(old):
            value = _news(with_text_keys(old), with_text_keys(value))
            old = {}
        if value != old:
            news[key] = value
    return news


def _merged(before: dict[str, Json], news: dict[str, Json]) -> dict[str, Json]:
    merged = with_text_keys(before) | news
    for key, old in with_text_keys(before).items():
        if key != "Key" and isinstance(news.get(key), dict) and is_record(old):
            merged[key] = _merged(old, news[key])
    return merged


def applied(edits: Iterable[KeepEdit]) -> dict[str, Json]:
    """The edited source of each file, by its name."""
    trees: dict[str, Json] = {}
    for edit in edits:
        tree: Json = trees.get(edit.document.name, edit.document.tree)
        if edit.is_shared:
            tree = with_value(tree, (*LOOPS, edit.loop), edit.for_each)
        else:
            body = _body(tree, edit.loop)
            body = rewrite(body, _numbered) if edit.numbers else body
            tree = with_value(tree, ("Resources", edit.loop), body | {"ForEach": edit.for_each})
        trees[edit.document.name] = tree
    return trees


def keep_edit(document: Document, loop: str, names: Mapping[tuple[str, ...], str], origins: Origins) -> KeepEdit | None:
    """Names the copies with these keys, beside those that `Keep` names already. None for a loop of a sample macro."""
    written = _written(document.tree, loop)
    if not written:
        return None
    keyword, options = written
    start = options.get("Start", 1)
    present = options.get("Keep")
    kept = {}
    first = scalar_text(start) if isinstance(start, str | int) else ""
    if isinstance(present, dict):
        kept = with_text_keys(present)
    elif isinstance(present, str):
        origin = origins.get(("Resources", present))
        kept = with_value({}, origin.keys if origin else (first or "1",), present)
    for keys, name in names.items():
        kept = with_value(kept, keys, name)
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
    """The key that holds the loop's options, and those in the long form."""
    if loop in _shared_loops(source):
        return loop, long_form("ForEach", _shared_loops(source)[loop])
    entry = section(source, "Resources").get(loop)
    steps = next(iter(loop_keywords("Resources", entry)), None)
    return (steps[-1], long_form(steps[-1], loop_value(entry, steps))) if steps else None


def _shared_loops(source: Json) -> dict[str, Json]:
    return section(shared_block(source), "Loops")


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


def _numbered(_: Path, node: Json) -> Json:
    if isinstance(node, dict):
        return {key.replace("%d", "${Each}"): value for key, value in node.items()}
    return node.replace("%d", "${Each}") if isinstance(node, str) else node
