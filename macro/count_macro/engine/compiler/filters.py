"""The filters of expressions. To add one, write its function and give it a row in `FILTERS`."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ...core.diagnostics import Fault, shorten, show
from ...core.evaluator import read_cidr
from ...core.json_text import read_json, refuse_json
from ...core.limits import Cost
from ...core.templates import walk
from ...core.values import Json, with_text_keys
from ..context import Site
from ..logical_ids import pascal, short_hash
from ..planner.items import entries_of
from ..scope import SKIPPED
from ..syntax.expressions import Call
from ..syntax.loops import CYCLE

_PUNCTUATION = re.compile(r"[\W_]+")
_NOT_ALNUM = re.compile(r"[^A-Za-z0-9]+")


class Number(NamedTuple):
    """An argument that is a whole number. One that is text has only its example."""

    what: str
    example: int
    least: int | None = 0


class Filter(NamedTuple):
    """A row of `FILTERS`. `apply` takes the site, the rendered value and the arguments."""

    apply: Callable[..., Json]
    arguments: tuple[Number | str, ...] = ()
    decides: bool = False  # It gives a truth or a count, and nothing of the text that it reads.


def filter_of(call: Call) -> Filter:
    name = call.filter
    if name not in FILTERS:
        raise Fault(f"There is no filter {shorten(name)}.", f"Use {', '.join(FILTERS)}.", (name, FILTERS))
    wanted = FILTERS[name].arguments
    if len(call.arguments) != len(wanted):
        example = " ".join([name, *(f"'{each}'" if isinstance(each, str) else str(each.example) for each in wanted)])
        needs = " and ".join("a text" if isinstance(each, str) else each.what for each in wanted)
        takes = (
            f"needs {needs}" + ", and no more" * (len(call.arguments) > len(wanted)) if wanted else "takes no argument"
        )
        raise Fault(f"The filter {name} {takes}.", f"Write | {example}.")
    return FILTERS[name]


def read_argument(name: str, wanted: Number | str, value: Json, site: Site) -> int | str:
    if isinstance(wanted, str):
        return site.evaluator.text(value)
    number = site.evaluator.whole(value, f"The argument of {name}")
    if wanted.least is not None and number < wanted.least:
        cause = f"The argument of {name} must be {wanted.least} or more, not {show(number)}."
        raise Fault(cause, f"Write | {name} {wanted.example}.")
    return number


def _on_text(apply: Callable[..., Json]) -> Callable[..., Json]:
    """For a function of text that gives little more than it takes."""

    def on_text(site: Site, value: Json, *arguments: int | str) -> Json:
        text = site.evaluator.text(value)
        site.budget.spend(len(text))
        return apply(text, *arguments)

    return on_text


def _by_letter(apply: Callable[[str], str]) -> Callable[..., Json]:
    """For one that looks at each letter or word itself, which takes far longer."""

    def by_letter(site: Site, value: Json) -> Json:
        text = site.evaluator.text(value)
        site.budget.work(Cost.ITEM * len(text) // 4)
        return apply(text)

    return by_letter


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


def _pad(site: Site, value: Json, width: int) -> str:
    text = site.evaluator.text(value)
    site.budget.spend(len(text) + width)
    return text.zfill(width)


def _replace(site: Site, value: Json, old: str, new: str) -> str:
    if not old:
        raise Fault("The filter replace has nothing to look for.", "Write | replace '.' '-'.")
    text = site.evaluator.text(value)
    site.budget.spend(len(text) + text.count(old) * len(new))
    return text.replace(old, new)


def _host(site: Site, value: Json, number: int) -> str:
    text = site.evaluator.text(value)
    site.budget.work(Cost.ADDRESS)
    network = read_cidr(text.strip())
    size = network.num_addresses
    if not -size <= number < size:
        fix = f"Its hosts are 0 to {show(size - 1)}, or from the end -1 to {show(-size)}."
        raise Fault(f"The range {show(text)} has no host {show(number)}.", fix)
    return str(network[number])


def _json(site: Site, value: Json) -> Json:
    text = site.evaluator.value(value)
    if isinstance(text, list | dict):
        raise Fault(f"The filter json needs text, not {show(text)}.", "A parameter that holds JSON must be a String.")
    text, known = site.evaluator.text(text), site.context.json_values
    site.budget.scan(text)
    if text not in known:
        known[text] = _only_data(read_json(text, site.budget))
    return known[text]


def _only_data(data: Json) -> Json:
    for _, node in walk(data):
        for key in node if isinstance(node, dict) else ():
            is_function = key.startswith("Fn::") or (len(node) == 1 and _is_function_alone(key, node[key]))
            if is_function or key == "ForEach":
                cause = f"The JSON has a mapping with the key {show(key)}, which would be taken for a function or loop."
                raise Fault(cause, "JSON is data: write functions and loops in the template.")
    return data


def _is_function_alone(key: str, value: Json) -> bool:
    return key == "Ref" or key.endswith(CYCLE) or (key == "Condition" and isinstance(value, str))


def _length(site: Site, value: Json) -> int:
    if isinstance(number := site.evaluator.value(value), int | float):
        raise Fault(f"The filter length needs a list, a mapping or text, not {show(number)}.", "Remove it.")
    return sum(item is not SKIPPED for _, item in entries_of(value, site))


def _contains(site: Site, value: Json, wanted: str) -> bool:
    value = site.evaluator.value(value)
    if isinstance(value, list):
        return site.evaluator.contains(value, wanted)
    if isinstance(value, dict):
        raise Fault("The filter contains needs text or a list, not a mapping.", "To look for a field, use | has.")
    text = site.evaluator.text(value)
    site.budget.scan(text)
    return wanted in text


def _has(site: Site, value: Json, field: str) -> bool:
    value = site.evaluator.value(value)
    if isinstance(value, list):
        raise Fault("The filter has needs a record, not a list.", "To look for an item, use | contains.")
    if isinstance(value, str):
        refuse_json(site.evaluator.text(value))
    return isinstance(value, dict) and (field in value or field in with_text_keys(value))


FILTERS = {
    "lower": Filter(_on_text(str.lower)),
    "upper": Filter(_on_text(str.upper)),
    "pascal": Filter(_by_letter(pascal)),
    "snake": Filter(_by_letter(snake)),
    "kebab": Filter(_by_letter(kebab)),
    "alnum": Filter(_by_letter(lambda text: _NOT_ALNUM.sub("", text))),
    "pad": Filter(_pad, (Number("a width", 3),)),
    "first": Filter(_on_text(lambda text, count: text[:count]), (Number("a length", 8),)),
    "last": Filter(_on_text(lambda text, count: text[max(0, len(text) - count) :]), (Number("a length", 8),)),
    "replace": Filter(_replace, (".", "-")),
    "startswith": Filter(_on_text(str.startswith), ("a",), decides=True),
    "endswith": Filter(_on_text(str.endswith), ("a",), decides=True),
    "contains": Filter(_contains, ("a",), decides=True),
    "has": Filter(_has, ("Field",), decides=True),
    "length": Filter(_length, decides=True),
    "json": Filter(_json),
    "hash": Filter(_on_text(short_hash)),
    "bucket": Filter(
        _on_text(lambda text, count: int(short_hash(text), 16) % count), (Number("a number of buckets", 4, least=1),)
    ),
    "host": Filter(_host, (Number("a host number", 10, least=None),)),
}
