"""The filters of expressions. To add one, write its function and give it a row in `FILTERS`."""

import re
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from ...core.diagnostics import Fault, Unknown, shorten, show, show_all
from ...core.evaluator import read_cidr
from ...core.json_text import refuse_json
from ...core.templates import children_of, walk
from ...core.values import (
    OMITTED,
    Json,
    Pieces,
    encode,
    is_nothing,
    is_record,
    known_text,
    scalar_text,
    standalone,
    step_to,
    with_text_keys,
    without_trailing_blanks,
)
from ...version import VERSION
from ..context import Site
from ..logical_ids import pascal, short_hash
from ..planner.items import entries_of
from ..scope import SKIPPED
from ..syntax.expressions import Call
from ..syntax.loops import CYCLE

DEFAULT = "default"
_PUNCTUATION = re.compile(r"[\W_]+")
_NOT_ALNUM = re.compile(r"[^A-Za-z0-9]+")


class Number(NamedTuple):
    """An argument that is a whole number. One that is text has only its example."""

    what: str
    example: int
    least: int | None = 0


class Value(NamedTuple):
    """An argument of any kind, which the filter gets as it is."""

    what: str
    example: str


class Missing(Fault):
    """A field or element is not there. The filter `default` catches this."""


class Pace(Enum):
    """How long a filter takes. The default is safe for any filter that goes once through its value."""

    BY_LETTER = auto()
    COPYING = auto()  # It leaves the letters to Python's own string methods.
    LOOKING_UP = auto()  # It makes nothing, and keeps what it has learnt of a large value.
    ADDRESS = auto()


class Filter(NamedTuple):
    """A row of `FILTERS`.

    `apply` takes the value as text, and the arguments. With `takes_any`, it takes the site, the value as it is, and the
    arguments. A filter that can give far more than it takes has a `size`, which foretells the length from the same.
    """

    apply: Callable[..., Json]
    arguments: tuple[Number | Value | str, ...] = ()
    pace: Pace = Pace.BY_LETTER
    takes_any: bool = False
    size: Callable[..., int] | None = None
    decides: bool = False  # It gives a truth or a count, and nothing of the text that it reads.


def filter_of(call: Call) -> Filter:
    name = call.filter
    if name not in FILTERS:
        raise Fault(
            f"CountMacro {VERSION} has no filter {shorten(name)}.",
            f"Use a newer version, or one of: {', '.join(FILTERS)}.",
            (name, FILTERS),
        )
    wanted = FILTERS[name].arguments
    if len(call.arguments) == len(wanted):
        return FILTERS[name]
    examples = [f"'{kind}'" if isinstance(kind, str) else str(kind.example) for kind in wanted]
    needs = "needs " + " and ".join("a text" if isinstance(kind, str) else kind.what for kind in wanted)
    if not wanted:
        needs = "takes no argument"
    elif len(call.arguments) > len(wanted):
        needs += ", and no more"
    raise Fault(f"The filter {name} {needs}.", f"Write | {' '.join([name, *examples])}.")


def read_argument(name: str, wanted: Number | Value | str, value: Json, site: Site) -> Json:
    if isinstance(wanted, Value):
        return value
    if isinstance(wanted, str):
        return site.evaluator.text(value)
    number = site.evaluator.whole(value, f"The argument of {name}")
    if wanted.least is not None and number < wanted.least:
        cause = f"The argument of {name} must be {wanted.least} or more, not {show(number)}."
        raise Fault(cause, f"Write | {name} {wanted.example}.")
    return number


def _words(text: str) -> list[str]:
    parted = (
        f" {letter}" if letter.isupper() and (before.islower() or before.isdigit()) else letter
        for before, letter in zip(f" {text}", text, strict=False)
    )
    return [word.lower() for word in _PUNCTUATION.split("".join(parted)) if word]


def snake(text: str) -> str:
    return "_".join(_words(text))


def kebab(text: str) -> str:
    return "-".join(_words(text))


def _replace(text: str, old: str, new: str) -> str:
    if not old:
        raise Fault("The filter replace has nothing to look for.", "Write | replace '.' '-'.")
    return text.replace(old, new)


def _bucket(text: str, count: int) -> int:
    return int(short_hash(text), 16) % count


def _host(text: str, number: int) -> str:
    network = read_cidr(text.strip())
    size = network.num_addresses
    if not -size <= number < size:
        fix = f"Its hosts are 0 to {show(size - 1)}, or from the end -1 to {show(-size)}."
        raise Fault(f"The range {show(text)} has no host {show(number)}.", fix)
    return str(network[number])


def _json(site: Site, value: Json) -> Json:
    value = site.evaluator.value(value)
    if isinstance(value, list | dict):
        raise Fault(f"The filter json needs text, not {show(value)}.", "A parameter that holds JSON must be a String.")
    return site.evaluator.json(site.evaluator.text(value), _only_data)


def _only_data(data: Json) -> None:
    for _, node in walk(data):
        for key, value in children_of(node):
            if isinstance(key, str) and _makes_function(key, value, len(node) == 1):
                cause = f"The JSON has a mapping with the key {show(key)}, which would be taken for a function or loop."
                raise Fault(cause, "JSON is data: write functions and loops in the template.")


def _makes_function(key: str, value: Json, is_alone: bool) -> bool:
    if key.startswith("Fn::") or key == "ForEach":
        return True
    return is_alone and (key == "Ref" or key.endswith(CYCLE) or (key == "Condition" and isinstance(value, str)))


def _length(site: Site, value: Json) -> int:
    number = site.evaluator.value(value)
    if isinstance(number, int | float):
        raise Fault(f"The filter length needs a list, a mapping or text, not {show(number)}.", "Remove it.")
    return len([item for _, item in entries_of(value, site) if item is not SKIPPED])


def _contains(site: Site, value: Json, wanted: str) -> bool:
    value = site.evaluator.value(value)
    if isinstance(value, list):
        return site.evaluator.contains(value, wanted)
    if isinstance(value, dict):
        raise Fault("The filter contains needs text or a list, not a mapping.", "To look for a field, use | has.")
    return wanted in site.evaluator.text(value)


def _has(site: Site, value: Json, field: str) -> bool:
    value = site.evaluator.value(value)
    if isinstance(value, list):
        raise Fault("The filter has needs a record, not a list.", "To look for an item, use | contains.")
    if isinstance(value, str):
        refuse_json(site.evaluator.text(value))
    return isinstance(value, dict) and step_to(value, field) is not None


def _get(site: Site, value: Json, key: str) -> Json:
    holder = site.evaluator.value(value)
    if not (is_nothing(holder) or isinstance(holder, dict | list)):
        raise Fault(
            f"The filter get needs a mapping or a list, not {show(holder)}.", "Read text with | split or | json."
        )
    step = step_to(holder, key)
    if step is None and isinstance(holder, list):
        site.evaluator.whole(key, "The argument of get, on a list,")
        raise Missing(f"A list of {len(holder)} has no element {show(key)}.", "They start at 0; | default can follow.")
    if step is None:
        fields = holder if is_record(holder) else {}
        raise Missing(f"There is no field {show(key)} to get.", f"There are: {show_all(fields)}.", (key, fields))
    if isinstance(holder, list):
        step %= len(holder)
    site.context.last_field = holder, step
    return holder[step]


def _merge(site: Site, first: Json, second: Json) -> dict[str, Json]:
    return _merged(_mapping(first, site), _mapping(second, site), site)


def _mapping(node: Json, site: Site) -> dict[str, Json]:
    value = site.evaluator.value(node)
    if is_nothing(value):
        return {}
    if not isinstance(value, dict):
        raise Fault(f"The filter merge needs two mappings, not {show(value)}.", "For lists, use | concat.")
    return value


def _merged(first: dict[str, Json], second: dict[str, Json], site: Site) -> dict[str, Json]:
    merged, trace = with_text_keys(first), site.context.trace
    for key, value in with_text_keys(second).items():
        if value is not None and is_nothing(value):
            merged.pop(key, None)
        elif is_record(value):
            merged[key] = _merged(merged[key] if is_record(merged.get(key)) else {}, value, site)
        else:
            merged[key] = value
    if trace:
        trace.note_merged(merged, first, second)
    return merged


def _items(name: str, node: Json, site: Site) -> list[Json]:
    """The items of a list, as `ForEach` takes them. Null and `AWS::NoValue` have none."""
    value = site.evaluator.value(node)
    if is_nothing(value):
        return []
    if not isinstance(value, list):
        raise Fault(f"The filter {name} needs a list, not {show(value)}.", "Cut text with | split ','.")
    return [item for _, item in entries_of(value, site) if item is not SKIPPED]


def _concat(site: Site, first: Json, second: Json) -> list[Json]:
    return _items("concat", first, site) + _items("concat", second, site)


def _sum(site: Site, value: Json) -> int:
    numbers = [item for item in _items("sum", value, site) if item is None or not is_nothing(item)]
    total = sum(site.evaluator.whole(number, "An item of sum") for number in numbers)
    return site.evaluator.whole(total, "The sum")


def _split(site: Site, value: Json, delimiter: str) -> Json:
    return _now_or_later({"Fn::Split": [delimiter, value]}, site)


def _join(site: Site, value: Json, delimiter: str) -> Json:
    if is_record(value):
        raise Fault("The filter join needs a list, not a mapping.", "Make the list with a loop, in a Let.")
    if isinstance(value, list) and not isinstance(value, Pieces):
        value = [scalar_text(item) if isinstance(item, int | float) else item for item in value]
    joined = _now_or_later({"Fn::Join": [delimiter, value]}, site)
    return joined if isinstance(joined, str) else {"Fn::Join": [delimiter, standalone(value)]}


def _now_or_later(function: Json, site: Site) -> Json:
    """The function's value if that is known early. Otherwise CloudFormation gets the function."""
    try:
        return site.evaluator.value(function)
    except Unknown:
        return function


def _to_json(site: Site, node: Json) -> str:
    """Written here because the standard encoder would not keep a fraction's spelling."""
    value = site.evaluator.value(node)
    if isinstance(value, Pieces):
        value = without_trailing_blanks(value)
    if isinstance(value, list):
        present = [item for item in map(site.evaluator.value, value) if item is not OMITTED]
        return "[" + ",".join(_to_json(site, item) for item in present) + "]"
    if isinstance(value, dict):
        fields = {key: site.evaluator.value(field) for key, field in with_text_keys(value).items()}
        keys = sorted(key for key, field in fields.items() if field is not OMITTED)
        return "{" + ",".join(f"{encode(key)}:{_to_json(site, fields[key])}" for key in keys) + "}"
    if isinstance(value, str):
        return encode(known_text(value))
    return "null" if is_nothing(value) else scalar_text(value)


FILTERS = {
    "lower": Filter(str.lower, pace=Pace.COPYING),
    "upper": Filter(str.upper, pace=Pace.COPYING),
    "pascal": Filter(pascal),
    "snake": Filter(snake),
    "kebab": Filter(kebab),
    "alnum": Filter(lambda text: _NOT_ALNUM.sub("", text)),
    "pad": Filter(str.zfill, (Number("a width", 3),), Pace.COPYING, size=lambda _, width: width),
    "first": Filter(lambda text, count: text[:count], (Number("a length", 8),), Pace.COPYING),
    "last": Filter(lambda text, count: text[max(0, len(text) - count) :], (Number("a length", 8),), Pace.COPYING),
    "replace": Filter(_replace, (".", "-"), Pace.COPYING, size=lambda text, old, new: text.count(old) * len(new)),
    "startswith": Filter(str.startswith, ("a",), Pace.COPYING, decides=True),
    "endswith": Filter(str.endswith, ("a",), Pace.COPYING, decides=True),
    "contains": Filter(_contains, ("a",), Pace.LOOKING_UP, takes_any=True, decides=True),
    "has": Filter(_has, ("Field",), Pace.LOOKING_UP, takes_any=True, decides=True),
    "length": Filter(_length, (), Pace.LOOKING_UP, takes_any=True, decides=True),
    "json": Filter(_json, (), Pace.LOOKING_UP, takes_any=True),
    "hash": Filter(short_hash, pace=Pace.COPYING),
    "bucket": Filter(_bucket, (Number("a number of buckets", 4, least=1),), Pace.COPYING),
    "host": Filter(_host, (Number("a host number", 10, least=None),), Pace.ADDRESS),
    # Its argument is computed only if it is needed, so `operations.py` applies it.
    DEFAULT: Filter(lambda _, value, default: value, (Value("a value", "0"),), takes_any=True),
    "get": Filter(_get, ("Field",), Pace.LOOKING_UP, takes_any=True),
    "merge": Filter(_merge, (Value("a mapping", "Overrides"),), takes_any=True),
    "concat": Filter(_concat, (Value("a list", "Others"),), takes_any=True),
    "split": Filter(_split, (",",), takes_any=True),
    "join": Filter(_join, (",",), takes_any=True),
    "sum": Filter(_sum, takes_any=True),
    "tojson": Filter(_to_json, takes_any=True),
}
