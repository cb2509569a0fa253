"""Fills the holes of an outline, so that one body gives every copy.

A hole gets the first of these that fits: a formula over the variables as they are, a test of the key, a field for one
word of a long text, or a field for the whole value.
"""

# ruff: noqa: RUF071  `commonprefix` is given texts here, not paths.

import re
from collections.abc import Iterator
from itertools import count
from os.path import commonprefix
from string import ascii_letters, digits
from typing import NamedTuple

from ...core.diagnostics import Path
from ...core.placeholders import Placeholder, tokenize
from ...core.templates import rewrite
from ...core.values import Json, encode, function_name, no_value
from ...engine.compiler.variables import FACT_NAMES
from ...engine.logical_ids import pascal
from ...engine.syntax.loops import DEFAULT_VARIABLE
from .editing.dialect import dotted
from .formulas import DraftLevel, Formula, Formulas, after, matches_at
from .members import words_of
from .outline import REFERENCES, Column, Hole, Outline, Unexplained, is_constant, is_short_sub, part
from .references import Table, Targets

_FACTS = "|".join(FACT_NAMES)
_ALWAYS_OURS = re.compile(rf"\s*({DEFAULT_VARIABLE}\b|\w+::({_FACTS})\b)")
_SHORT = 30  # A text up to this long is clearer as a whole field than cut around one.
_LONGEST_BRANCHES = 100
_PIECES = (re.compile(r"[A-Za-z0-9]+"), re.compile(r"[A-Za-z0-9]+(?:[._-][A-Za-z0-9]+)*"))
_ONLY_PLACEHOLDER = re.compile(r"\$\{[^{}]*\}")
_DOT_OUTSIDE_BRACKETS = re.compile(r"\.(?![^(){}]*[)}])")


class Setting(NamedTuple):
    """What a body is written into. `names` are the copies' logical IDs, if the keys cannot spell them all."""

    targets: Targets
    parameters: frozenset[str]
    most_fields: int
    tables: tuple[Table, ...] = ()
    names: tuple[str, ...] = ()
    loop_name: str = ""


class Field(NamedTuple):
    """A column of the loop's table. `label` is the property or tag that it fills. A test of the key has no `values`."""

    label: str
    level: int
    values: tuple[Json, ...] = ()
    is_optional: bool = False


def escaped(tree: Json, parameters: frozenset[str]) -> Json:
    """A copy as it must be written in a loop, where the macro would take `${Each}` or `${Env | lower}` for its own."""

    def is_ours(text: str) -> bool:
        subject, bar, _ = text.partition("|")
        return bool(_ALWAYS_OURS.match(text) or (bar and subject.strip() in parameters))

    def escape(path: Path, node: Json) -> Json:
        if not isinstance(node, str) or "${" not in node or "Fn::Sub" in path[-2:]:
            return node
        pieces = _split(node)
        pieces[1::2] = [f"${{!{text}}}" if is_ours(text) else f"${{{text}}}" for text in pieces[1::2]]
        return "".join(pieces)

    return rewrite(tree, escape)


class Body:
    """The body of a loop, and what writing it showed. A method that finds no way to write some values gives None."""

    def __init__(self, outline: Outline, levels: tuple[DraftLevel, ...], setting: Setting) -> None:
        self.outline, self._setting = outline, setting
        self.formulas = Formulas(levels, setting.names)
        self._inherited = {name for level in levels for name in level.fields}  # Those of loops over the same items.
        self.tree: Json = None
        self.fields: list[Field] = []
        self.fills: list[tuple[int, str]] = []  # A level, and a label whose whole value is that level's key.
        self.follows = False  # Whether it picks copies of other loops.

    @property
    def levels(self) -> tuple[DraftLevel, ...]:
        return tuple(self.formulas.levels)

    def written(self) -> "Body":
        """Raises `Unexplained`."""
        # Short values become fields first, so that the longer texts which hold them can use those fields.
        holes = sorted(self.outline.holes, key=lambda hole: len(encode(hole.column.get(self.outline.model))))
        fillings = {hole: self._fill(hole) for hole in holes}
        self.tree = rewrite(self.outline.tree, lambda _, node: fillings[node] if isinstance(node, Hole) else node)
        return self

    def _fill(self, hole: Hole) -> Json:
        column = {row: hole.column.get(row, no_value()) for row in self.outline.rows}
        is_optional = len(hole.column) < len(column)
        for way in (self._formula, self._comparison, self._presence, self._exception, self._cut):
            if (found := way(column, hole)) is not None:
                return found
        if hole.is_first_of("Fn::Sub") or any(isinstance(value, str) and "${" in value for value in column.values()):
            raise Unexplained  # What a field holds is never substituted.
        return _use(self._new_field(column, hole.label, is_optional), column, hole)

    def _formula(self, column: Column, hole: Hole) -> Json:
        values = list(column.values())
        if is_constant(column):
            return values[0]
        if formula := self.formulas.value(column):
            return _use(self._filling(formula, hole), column, hole)
        if all(isinstance(value, str) for value in values):
            return self._string(column, hole)
        if all(function_name(value) == function_name(values[0]) in REFERENCES for value in values):
            return self._reference(column)
        if all(map(is_short_sub, values)):
            text = self._text(part(column, "Fn::Sub"), is_sub=True)
            return text and {"Fn::Sub": text}
        if all(type(value) is int for value in values):
            expression = self.formulas.number(column, by_position=hole.is_first_of("Fn::Select"))
            return expression and {"Ref": expression}
        return None

    def _filling(self, formula: Formula, hole: Hole) -> str:
        if self.formulas.is_key(formula) and not hole.is_name:
            self.fills.append((formula.level, hole.label))
        return formula.expression

    def _string(self, column: Column, hole: Hole) -> Json:
        if hole.is_dependency and (selected := self._select(column)):
            return selected
        if formula := self.formulas.word(column):
            return f"${{{self._filling(formula, hole)}}}"
        return self._text(column, is_sub=hole.is_first_of("Fn::Sub"), by_position=hole.is_first_of("Fn::Select"))

    def _reference(self, column: Column) -> Json:
        model = column.get(self.outline.model) or next(iter(column.values()))
        ((function, argument),) = model.items()
        names = {row: dotted(each) for row, each in part(column, function).items()}
        text = self._name(names) if all(names.values()) else None
        if text is None:
            return None
        if isinstance(argument, list):
            return {function: _DOT_OUTSIDE_BRACKETS.split(text, maxsplit=len(argument) - 1)}
        return {function: text}

    def _name(self, column: Column) -> str | None:
        """`Web1.Arn` and `Web2.Arn` as `Web.Arn`, `Web(Each).Arn` or `Web${Each}.Arn`."""
        names = {row: text.partition(".")[0] for row, text in column.items()}
        rest = self.formulas.text(after(column, 0, names))
        if rest is None or _ONLY_PLACEHOLDER.fullmatch(rest[1:]):  # A name and an ARN are not copies of one thing.
            return None
        name = self._select(names) or self.formulas.text(names)
        return name and name + rest

    def _select(self, names: Column) -> str | None:
        targets = self._setting.targets
        if is_constant(names) or not all(name in targets.copies for name in names.values()):
            return None
        self.follows = True
        return targets.select(names, self.formulas, self._setting.tables)

    def _text(self, column: Column, *, is_sub: bool, by_position: bool = False, cut: str | None = None) -> Json:
        """The placeholders must stand at the same places, and are never cut. `cut` labels a field that it may add."""
        split = {row: _split(text) for row, text in column.items()}
        first = next(iter(split.values()))
        if any(len(pieces) != len(first) for pieces in split.values()):
            return None
        written = []
        for index in range(len(first)):
            pieces = part(split, index)
            if index % 2:
                text = self._placeholder(pieces, is_sub, may_cut=cut is not None)
            else:
                text = self.formulas.text(pieces, by_position=by_position)
                if text is None and cut is not None:
                    text = self._around_field(pieces, cut)
            if text is None:
                return None
            written.append(text)
        names = first[1::2]
        if is_sub and all(name.startswith("!") for name in names):
            return None  # With no variable left for CloudFormation, the macro would make plain text of it.
        if is_sub or self._setting.parameters.isdisjoint(names):
            return "".join(written)
        # Beside a placeholder of ours, a plain string may not hold a parameter's name between braces.
        written[1::2] = [f"${{!{name.removeprefix('!')}}}" for name in names]
        return {"Fn::Sub": "".join(written)}

    def _placeholder(self, column: Column, is_sub: bool, *, may_cut: bool) -> str | None:
        texts = list(column.values())
        if is_constant(column):
            return f"${{{texts[0]}}}"
        if not (is_sub and all(re.fullmatch(r"[\w.]+", text) for text in texts)):
            return None
        name = self._name(column)
        if name is None or _ONLY_PLACEHOLDER.fullmatch(name):  # `${${Each}}` works, and nobody can read it.
            references = {row: _as_intrinsic(text) for row, text in column.items()}
            formula = self.formulas.value(references)
            name = formula.expression if formula else None
            if may_cut and not formula:
                name = self._new_field(references, _last_words(texts) or "Source")
        return name and f"${{{name}}}"

    def _comparison(self, column: Column, hole: Hole) -> Json:
        """A flag that sets one key apart."""
        if not all(isinstance(value, bool) for value in column.values()):
            return None
        index = self.formulas.level_of(column)
        if index is None or not self.levels[index].has_keys:
            return None
        level = self.levels[index]
        for flag, sign in ((True, "=="), (False, "!=")):
            keys = {level.keys[row[index]] for row, value in column.items() if value is flag}
            if len(keys) == 1:
                self._count(Field(hole.label, index))
                key = keys.pop()
                return {"Ref": f"{level.key} {sign} {key if level.is_numbered else repr(key)}"}
        return None

    def _presence(self, column: Column, hole: Hole) -> Json:
        """`Fn::If`, for a property that one of two kinds has in every row, as public subnets do in every zone."""
        if len(self.levels) < 2 or len(hole.column) * 2 != len(column):
            return None
        for index, level in enumerate(self.levels):
            places = {row[index] for row in hole.column}
            if len(level.keys) == 2 and len(places) == 1:
                value = self._formula(hole.column, hole)
                if value is not None:
                    self._count(Field(hole.label, index, is_optional=True))
                    test = {"Fn::Equals": [{"Ref": level.key}, level.keys[places.pop()]]}
                    return {"Fn::If": [test, value, no_value()]}
        return None

    def _exception(self, column: Column, hole: Hole) -> Json:
        """`Fn::If`, where the first of a series differs from the others, as one that was there before them does."""
        if hole.is_argument or hole.is_first_of("Fn::Sub") or hole.is_first_of("Fn::If"):
            return None
        for index, level in enumerate(self.levels):
            if level.is_series and len(level.keys) >= 3:
                first = {row: value for row, value in column.items() if row[index] == 0}
                others = {row: value for row, value in column.items() if row[index] != 0}
                branches = [self._formula(first, hole), self._formula(others, hole)]
                if None not in branches and len(encode(branches)) <= _LONGEST_BRANCHES:
                    self._count(Field(hole.label, index))
                    return {"Fn::If": [{"Fn::Equals": [{"Ref": level.key}, level.keys[0]]}, *branches]}
        return None

    def _cut(self, column: Column, hole: Hole) -> Json:
        """A long text in which one word or one reference differs, with a field for that alone."""
        is_function = all(map(is_short_sub, column.values()))
        is_sub = is_function or hole.is_first_of("Fn::Sub")
        texts = part(column, "Fn::Sub") if is_function else column
        if hole.is_name or not all(isinstance(text, str) for text in texts.values()):
            return None
        if all(len(text) <= _SHORT and "${" not in text for text in texts.values()):
            return None
        # If the rest of the text then fails, its field must not be left over, so another body tries first.
        trial = Body(self.outline, self.levels, self._setting._replace(most_fields=1))
        try:
            if trial._text(texts, is_sub=is_sub, cut=hole.label) is None:
                return None
        except Unexplained:
            return None
        text = self._text(texts, is_sub=is_sub, cut=hole.label)
        return {"Fn::Sub": text} if is_function else text

    def _around_field(self, column: Column, label: str) -> str | None:
        """The field is a word, or else several joined by signs, after which the texts can be explained."""
        before, rest = self.formulas.matched(column)
        shared = commonprefix(list(rest.values()))
        whole_words = shared.rstrip(ascii_letters + digits)
        for pattern in _PIECES:
            pieces = matches_at(pattern, rest, len(whole_words))
            if pieces and not is_constant(pieces):
                pieces = _without_shared_ending(pieces)
                ending = self.formulas.text(after(rest, len(whole_words), pieces))
                if ending is not None:
                    expression = self._new_field(pieces, f"{label}Part")
                    return f"{before}{whole_words}${{{expression}}}{ending}"
        return None

    def _new_field(self, column: Column, label: str, is_optional: bool = False) -> str:
        index = self.formulas.level_of(column)
        if index is None:
            raise Unexplained
        stem = pascal(label) if label.isascii() and label[:1].isalpha() else "Value"
        if stem in self._inherited and self._setting.tables:
            # `DeadQueue` gets `DeadDelay`, if `Queue` has the field `Delay`.
            home = words_of(str(self._setting.tables[index].home[-1]))
            stem = "".join(word for word in words_of(self._setting.loop_name) if word not in home) + stem
        level = self.levels[index]
        name = next(name for name in numbered(stem) if name not in (level.key_field, *level.fields))
        expression = self.formulas.add_field(index, name, column)
        self._count(Field(label, index, self.levels[index].fields[name], is_optional))
        return expression

    def _count(self, new: Field) -> None:
        self.fields.append(new)
        if len(self.fields) > self._setting.most_fields:
            raise Unexplained


def numbered(name: str) -> Iterator[str]:
    """`Name`, `Name2`, `Name3` and so on."""
    yield name
    yield from (f"{name}{number}" for number in count(2))


def _use(expression: str, column: Column, hole: Hole) -> Json:
    """`!Ref` keeps a value's type, but a name and a short form's argument must stay text."""
    is_text = all(isinstance(value, str) for value in column.values())
    return f"${{{expression}}}" if is_text and (hole.is_name or hole.is_argument) else {"Ref": expression}


def _split(text: str) -> list[str]:
    """Literal text and the insides of placeholders by turns, with literal text first and last."""
    pieces = [""]
    for token in tokenize(text):
        if isinstance(token, Placeholder):
            pieces += [token.text, ""]
        else:
            pieces[-1] += token
    return pieces


def _without_shared_ending(pieces: Column) -> Column:
    """`mail` and `scan` of `mail_dead` and `scan_dead`, so that another text can use the same field."""
    ending = commonprefix([piece[::-1] for piece in pieces.values()])[::-1].lstrip(ascii_letters + digits)
    return {row: piece.removesuffix(ending) for row, piece in pieces.items()}


def _as_intrinsic(name: str) -> Json:
    return {"Fn::GetAtt": name.split(".", 1)} if "." in name else {"Ref": name}


def _last_words(names: list[str]) -> str:
    """The whole words that all the names end in."""
    return re.sub(r"\A[^A-Z]*", "", commonprefix([name[::-1] for name in names])[::-1])
