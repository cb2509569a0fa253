"""The one parser for expressions. It knows nothing of which names exist."""

import re
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from ...core.diagnostics import Fault, shorten
from ...core.limits import DEFAULT_LIMITS, too_deep
from ...core.values import Json, whole_number

_TOKEN = re.compile(
    r"""\s*(?:
        (?P<number>[0-9]+(?!\w))
      | (?P<name>(?:AWS::)?\w+)(?:::(?P<fact>\w+)|(?P<fields>(?:\.[\w-]+)*))
      | '(?P<text>[^']*)'
      | (?P<empty>\[\]|\{\})
      | (?P<sign>[<>=!]=|[-+*/%<>()|])
      | (?P<other>\S)
    )""",
    re.VERBOSE,
)
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
KEYWORDS = ("and", "or", "not", "if", "else")
_FIX_FOR_SIGN = {'"': "Put text in single quotes: 'a'", "[": "For a computed field or element, write Name | get Key"}
_FRACTION = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})\b")


class Literal(NamedTuple):
    """A number, quoted text, `[]` or `{}`."""

    value: Json


class Name(NamedTuple):
    """A variable or parameter: `Each`, `Each.Disk.Size` (fields) or `Each::Index` (a fact)."""

    head: str
    fields: tuple[str, ...]
    fact: str | None
    written: str


class Operation(NamedTuple):
    """Operators of one rank, applied from the left. Flat, so that a long sum does not nest."""

    first: "Node"
    rest: "tuple[tuple[str, Node], ...]"


class Call(NamedTuple):
    """One filter with its arguments."""

    filter: str
    arguments: "tuple[Node, ...]"


class Filtered(NamedTuple):
    """Filters, applied from the left."""

    first: "Node"
    calls: tuple[Call, ...]


class Junction(NamedTuple):
    """Operands joined by `and`, or by `or`."""

    word: str
    operands: "tuple[Node, ...]"


class Negation(NamedTuple):
    """An operand with `not` before it."""

    operand: "Node"


class Choice(NamedTuple):
    """A choice between two values: `then if test else otherwise`."""

    then: "Node"
    test: "Node"
    otherwise: "Node"


Node: TypeAlias = Literal | Name | Operation | Filtered | Junction | Negation | Choice


class Expression(NamedTuple):
    """A parsed expression. `names` and `calls` are all that it holds, at any depth."""

    root: Node
    names: tuple[Name, ...]
    calls: tuple[Call, ...] = ()

    @property
    def has_logic(self) -> bool:
        return isinstance(self.root, Junction | Negation | Choice)

    @property
    def computes(self) -> bool:
        """Whether it has an operator or a filter."""
        return not isinstance(self.root, Literal | Name)


class BadSyntax(Fault):
    """The text is no expression, which is an error only if it was meant to be one."""


def parse(text: str, most_depth: int = DEFAULT_LIMITS.depth) -> Expression:
    return _Parser(text, most_depth).expression()


def parse_or_none(text: str) -> Expression | None:
    try:
        return parse(text)
    except BadSyntax:
        return None


def heads(text: str) -> list[str]:
    """The names that text uses, in order, whether or not it parses. A filter's is none, nor is a word such as `and`."""
    tokens = list(_TOKEN.finditer(text.rstrip()))
    names = []
    for before, token in pairwise([None, *tokens]):
        is_filter = before is not None and before["sign"] == "|"
        if token and token["name"] and not is_filter and not (len(tokens) > 1 and token[0].strip() in KEYWORDS):
            names.append(token["name"])
    return names


class _Parser:
    """Descends from the loosest binding to the tightest. `depth` counts what has been nested on the way."""

    def __init__(self, text: str, most_depth: int) -> None:
        self._text, self._most_depth = text, most_depth
        self._tokens = _TOKEN.finditer(text.rstrip())
        self._token, self._next = next(self._tokens, None), next(self._tokens, None)
        self._names: list[Name] = []
        self._calls: list[Call] = []

    def expression(self) -> Expression:
        root = self._choice(0)
        if self._token:
            raise self._unexpected()
        return Expression(root, tuple(self._names), tuple(self._calls))

    def _choice(self, depth: int) -> Node:
        then = self._disjunction(depth)
        if not self._take_word("if"):
            return then
        test = self._disjunction(depth)
        if not self._take_word("else"):
            raise self._unexpected("Write it as A if C else B")
        return Choice(then, test, self._choice(self._deeper(depth)))

    def _disjunction(self, depth: int) -> Node:
        operands = [self._conjunction(depth)]
        while self._take_word("or"):
            operands.append(self._conjunction(depth))
        return Junction("or", tuple(operands)) if len(operands) > 1 else operands[0]

    def _conjunction(self, depth: int) -> Node:
        operands = [self._negation(depth)]
        while self._take_word("and"):
            operands.append(self._negation(depth))
        return Junction("and", tuple(operands)) if len(operands) > 1 else operands[0]

    def _negation(self, depth: int) -> Node:
        if self._take_word("not"):
            return Negation(self._negation(self._deeper(depth)))
        return self._filtered(depth)

    def _filtered(self, depth: int) -> Node:
        first = self._sum(depth)
        calls = []
        if sign := self._take(*COMPARISONS):
            first = Operation(first, ((sign, self._sum(depth)),))
        while self._take("|"):
            if not self._is("name"):
                raise self._unexpected()
            name = self._advance()[0].strip()
            arguments = []
            while _starts_operand(self._token) and not self._is_word(*KEYWORDS):
                arguments.append(self._operand(depth))
            calls.append(Call(name, tuple(arguments)))
            self._calls.append(calls[-1])
        if calls and self._token and self._token["sign"] not in (")", None):
            raise self._unexpected("To go on from a filter's result, put it in parentheses: (Each | lower) == 'a'")
        return Filtered(first, tuple(calls)) if calls else first

    def _sum(self, depth: int) -> Node:
        first = self._product(depth)
        rest = []
        while sign := self._take("+", "-"):
            rest.append((sign, self._product(depth)))
        return Operation(first, tuple(rest)) if rest else first

    def _product(self, depth: int) -> Node:
        first = self._operand(depth)
        rest = []
        while sign := self._take("*", "/", "%"):
            rest.append((sign, self._operand(depth)))
        return Operation(first, tuple(rest)) if rest else first

    def _operand(self, depth: int) -> Node:
        if self._take("("):
            inner = self._choice(self._deeper(depth))
            if not self._take(")"):
                raise self._unexpected()
            return inner
        minus = self._take("-") or ""
        if self._token and self._is("number"):
            self._refuse_fraction(self._token.start("number"))
            return Literal(whole_number(minus + self._advance()["number"], "A number"))
        if self._is("text") and not minus:
            return Literal(self._advance()["text"])
        if self._is("empty") and not minus:
            return Literal([] if self._advance()["empty"] == "[]" else {})
        if minus or not self._is("name"):
            raise self._unexpected()
        token = self._advance()
        fields = tuple(token["fields"].split(".")[1:]) if token["fields"] else ()
        self._names.append(Name(token["name"], fields, token["fact"], token[0].strip()))
        return self._names[-1]

    def _deeper(self, depth: int) -> int:
        if depth >= self._most_depth:
            raise too_deep(self._most_depth)
        return depth + 1

    def _refuse_fraction(self, position: int) -> None:
        fraction = _FRACTION.match(self._text, position)
        if fraction:
            digits = fraction[2].ljust(2, "0")
            raise BadSyntax(
                f"The expression {shorten(self._text)} does not parse: arithmetic takes only whole numbers.",
                f"For * {fraction[0]}, write * {int(fraction[1] + digits)} / {10 ** len(digits)}; "
                "${!...} keeps the text as it is.",
            )

    def _is_word(self, *words: str) -> bool:
        """A word is an operator only before an operand, so a variable may still be called `or`."""
        return self._token is not None and self._token[0].strip() in words and _starts_operand(self._next)

    def _take_word(self, word: str) -> bool:
        is_there = self._is_word(word)
        if is_there:
            self._advance()
        return is_there

    def _is(self, kind: str) -> bool:
        return self._token is not None and self._token[kind] is not None

    def _take(self, *signs: str) -> str | None:
        return self._advance()["sign"] if self._token and self._token["sign"] in signs else None

    def _advance(self) -> re.Match[str]:
        token = self._token
        if token is None:
            raise self._unexpected()
        self._token, self._next = self._next, next(self._tokens, None)
        return token

    def _unexpected(self, fix: str = "Write one such as Each.Size, Each::Index + 1 or Each | lower") -> BadSyntax:
        fix = _FIX_FOR_SIGN.get(self._token[0].strip(), fix) if self._token else fix
        found = f"{shorten(self._token[0].strip(), 30)} is unexpected" if self._token else "it ends too soon"
        return BadSyntax(
            f"The expression {shorten(self._text)} does not parse: {found}.",
            fix + "; ${!...} keeps the text as it is.",
        )


def _starts_operand(token: re.Match[str] | None) -> bool:
    return token is not None and token["sign"] in (None, "(", "-")
