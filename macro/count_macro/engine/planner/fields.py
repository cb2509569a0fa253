"""The option `Fields`: what a loop's records may hold, in the words that parameters use."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial

from ...core.diagnostics import Fault, Path, Reported, Unknown, shorten, show, show_all
from ...core.lazy import Lazy
from ...core.limits import Cost
from ...core.patterns import compile_pattern
from ...core.templates import descend
from ...core.values import NUMBER, OMITTED, Json, Pieces, as_list, is_record, known_text, ref_name, with_text_keys
from ..context import Site
from ..scope import SKIPPED, Batch, Item, Scope
from ..syntax.loops import LETS, LevelOptions
from .details import before_positions, compile_details
from .items import entries_of
from .options import compile_option, option_site

_LISTS = {"List": None, "List<String>": "String", "List<Number>": "Number", "CommaDelimitedList": "String"}
_TYPES = ("String", "Number", "Boolean", "Mapping", *_LISTS)
_BOUNDS = ("MinValue", "MaxValue", "MinLength", "MaxLength")
_ON_TEXT = ("AllowedValues", "AllowedPattern", *_BOUNDS)
_WORDS = ("Type", *_ON_TEXT, "ConstraintDescription", "Description")


class Rule:
    """What one field may hold. All but the type applies to each member of a list, and each key of a mapping."""

    def __init__(self, name: str, written: Json, site: Site) -> None:
        self.name, self._site = name, site
        self._words: dict[str, Json] = {}
        for word, node in with_text_keys(written or {}).items():
            self._words[word] = site.at(name, word).placing(partial(_word_value, word, node, site))
        self._matches = compile_pattern(self._words["AllowedPattern"]) if "AllowedPattern" in self._words else None

    def faults(self, node: Json) -> Iterator[tuple[Path, Fault]]:
        """Each fault, with the steps to it from the field. What is not known early has none."""
        kind = self._words.get("Type")
        try:
            value = self._site.evaluator.value(node)
        except Unknown:
            return
        if value is OMITTED:
            return
        if kind == "Mapping" and isinstance(value, dict):
            for key in with_text_keys(value):
                if wanted := self._unmet(key, None):
                    yield (key,), self._fault(key, wanted)
        elif kind not in _LISTS:
            if wanted := self._unmet(value, kind):
                yield (), self._fault(value, wanted)
        elif isinstance(value, list) or (kind == "CommaDelimitedList" and isinstance(value, str)):
            for index, (_, member) in enumerate(entries_of(value, self._site)):
                wanted = None if member is SKIPPED else self._unmet(member, _LISTS[kind])
                steps = () if isinstance(value, Pieces | str) else (index,)
                if wanted:
                    yield steps, self._fault(member, wanted)
        else:
            yield (), self._fault(value, "a list")

    def _fault(self, value: Json, wanted: str) -> Fault:
        wanted = shorten(self._words.get("ConstraintDescription", ""), 200).rstrip(".") or wanted
        near = (value, self._words.get("AllowedValues", ())) if isinstance(value, str) else None
        return Fault(f"The field {shorten(self.name)} cannot hold {show(value)}.", f"It takes: {wanted}.", near)

    def _unmet(self, node: Json, kind: str | None) -> str | None:
        """What one value would have to be, if it is not."""
        try:
            value = self._site.evaluator.value(node)
            if value is OMITTED or (kind is None and self._words.keys().isdisjoint(_ON_TEXT)):
                return None
            if kind == "Mapping":
                return None if isinstance(value, dict) else "a mapping"
            if value is None or isinstance(value, dict | list):
                return "a number" if kind == "Number" else "one value"
            return self._unmet_by_text(known_text(value), kind)
        except Unknown:
            return None

    def _unmet_by_text(self, text: str, kind: str | None) -> str | None:
        words, budget = self._words, self._site.context.budget
        if kind == "Boolean" and text not in ("true", "false"):
            return "true or false"
        if (kind == "Number" or "MinValue" in words or "MaxValue" in words) and not NUMBER.fullmatch(text):
            return "a number"
        if "AllowedValues" in words and text not in words["AllowedValues"]:
            return show_all(words["AllowedValues"])
        if "MinValue" in words and Decimal(text) < words["MinValue"]:
            return f"at least {words['MinValue']}"
        if "MaxValue" in words and Decimal(text) > words["MaxValue"]:
            return f"at most {words['MaxValue']}"
        if "MinLength" in words and len(text) < words["MinLength"]:
            return f"at least {words['MinLength']} characters"
        if "MaxLength" in words and len(text) > words["MaxLength"]:
            return f"at most {words['MaxLength']} characters"
        if self._matches and not self._matches(text, budget.work):
            return f"text that matches {shorten(words['AllowedPattern'])}"
        return None


def _word_value(word: str, node: Json, site: Site) -> Json:
    if word == "Default":
        raise Fault("A field's default is not written in Fields.", "Put it under the loop's Defaults.")
    if word not in _WORDS:
        raise Fault(f"A field takes no {shorten(word)}.", f"Use: {', '.join(_WORDS)}.", (word, _WORDS))
    if word == "AllowedValues":
        if not isinstance(site.evaluator.value(node), list):
            raise Fault("AllowedValues needs a list.", "Write it as [a, b].")
        return dict.fromkeys(site.evaluator.text(item) for _, item in entries_of(node, site) if item is not SKIPPED)
    text = site.evaluator.text(node)
    if word == "Type" and text not in _TYPES:
        raise Fault(f"A field cannot have the type {show(text)}.", f"Use: {', '.join(_TYPES)}.", (text, _TYPES))
    if word == "AllowedPattern":
        compile_pattern(text)
    if word in _BOUNDS and not NUMBER.fullmatch(text):
        raise Fault(f"{word} must be a number, not {show(text)}.", "Give one such as 3.")
    return Decimal(text) if word in _BOUNDS else text


def _read_rules(node: Json, site: Site) -> dict[str, Rule]:
    fields = site.evaluator.value(node)
    if not isinstance(fields, dict):
        raise Fault(f"Fields must be a mapping, not {show(fields)}.", "Write Fields: {Name: {Type: String}}.")
    rules = {}
    for name, written in entries_of(fields, site):
        words = site.evaluator.value(written)
        if words is not None and not is_record(words):
            fault = Fault(f"A field takes a mapping, not {show(words)}.", "Write {Type: String}, or {} for any value.")
            raise site.at(str(name)).report(fault)
        rules[str(name)] = Rule(str(name), words, site)
    return rules


def compile_fields(options: LevelOptions, outer: Site, inner: Site) -> Callable[[Batch, Scope], None]:
    """Checks every record of a batch, as it was written and before `Where`."""
    site = option_site(outer, options.path_of("Fields")).with_mode(eager=not is_record(options.written["Fields"]))
    # A message quotes the rules, so they are no place for what a snippet withholds.
    rules_of = compile_option(options.written["Fields"], site, lambda value: _read_rules(value, site))
    early = before_positions(outer, inner).with_mode(deferred=True)
    attach = compile_details(options, early, key=False, defaults=True)
    written_defaults = _plain_defaults(options.written.get("Defaults"), site)
    budget = site.context.budget

    def check(batch: Batch, scope: Scope) -> None:
        rules = rules_of(scope)
        failure = None
        for steps, fault in _faults_in_defaults(written_defaults, rules):
            failure = outer.moved(options.path_of("Defaults") + steps).report(fault)
        for item in batch.items:
            budget.take_item()
            budget.work(Cost.FIELD * len(rules))
            if attach:
                attach((*scope, item))
            for steps, fault in _faults_in_item(item, rules, site):
                failure = site.context.report.add(fault, _row(item, options, outer) + steps, _label(item))
            for steps, fault in _faults_in_defaults(_computed_defaults(item, rules), rules):
                failure = outer.moved(options.path_of("Defaults") + steps).report(fault, (*scope, item))
            if failure and site.context.report.is_saturated:
                break
        if failure:
            raise Reported

    return site.parameters.for_deciding(check)


def _plain_defaults(written: Json, site: Site) -> dict[str, Json]:
    """The written-out `Defaults` that are the same for all items. Any other may rest on what `Where` would rule out."""

    def is_plain(node: Json) -> bool:
        if ref_name(node) in site.parameters.declarations:
            return True
        return all(isinstance(part, str | int | float) and "${" not in str(part) for part in as_list(node))

    defaults = with_text_keys(written) if is_record(written) else {}
    return {name: node for name, node in defaults.items() if is_plain(node)}


def _computed_defaults(item: Item, rules: dict[str, Rule]) -> dict[str, Json]:
    """The fields that an item takes from `Defaults` that are computed as a whole, as `!Ref Base` is."""
    if not isinstance(item.defaults, Lazy) or not (item.value is None or is_record(item.value)):
        return {}
    own = with_text_keys(item.value or {})
    taken = [name for name in rules if name not in own and name in item.default_cells()]
    return {name: item.default_cells()[name].get() for name in taken}


def _faults_in_defaults(defaults: dict[str, Json], rules: dict[str, Rule]) -> Iterator[tuple[Path, Fault]]:
    for name, default in defaults.items():
        if name in rules:
            yield from (((name, *steps), fault) for steps, fault in rules[name].faults(default))


def _faults_in_item(item: Item, rules: dict[str, Rule], site: Site) -> Iterator[tuple[Path, Fault]]:
    try:
        record = site.evaluator.value(item.value)
    except Unknown:
        return
    if record is SKIPPED or record is OMITTED:
        return
    if record is not None and not isinstance(record, dict):
        yield (), Fault(f"With Fields, an item must be a record, not {show(record)}.", "Write it as {Name: value}.")
        return
    fields = with_text_keys(record or {})
    for name, value in fields.items():
        if name in rules:
            yield from (((name, *steps), fault) for steps, fault in rules[name].faults(value))
        else:
            fix = f"Fields has: {show_all(rules)}."
            yield (name,), Fault(f"There is no field {shorten(name)}.", fix, (name, rules))
    absent = [name for name in rules if name not in fields]
    missing = [name for name in absent if name not in item.default_cells()]
    if missing:
        cause = f"This record lacks {shorten(', '.join(missing))}."
        yield (), Fault(cause, "Add it, or give the loop Defaults for it.")


def _label(item: Item) -> str:
    """A record in a list has no key yet, so its position names it, with its first text."""
    if item.key is not None:
        return f"item {show(item.key)}"
    fields = item.value.values() if is_record(item.value) else ()
    first = next((value for value in fields if isinstance(value, str)), None)
    return f"item {item.index + 1}" + ("" if first is None else f", {show(first)}")


def _row(item: Item, options: LevelOptions, site: Site) -> Path:
    """Where an item is written, or else the option that it came through, and then its key or position."""
    source = options.written["In"]
    path = options.path_of("In")
    name = ref_name(source)
    if name in site.context.lets:
        path = (*LETS, str(name))
        source, _ = descend(site.context.fragment.template, path)
    step = item.index if item.key is None else item.key
    is_written = is_record(source) or (isinstance(source, list) and len(source) == len(item.batch.items))
    found = None if is_written else site.context.places.path_of(item.value)
    return found or (*path, step)
