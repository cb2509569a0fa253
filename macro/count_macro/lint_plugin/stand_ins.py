"""Invents values for the parameters that a loop needs and nobody gave, so that an editor can still lint."""

import json
import math
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import NamedTuple

from ..aws.client import Aws, AwsError
from ..core.diagnostics import Fault
from ..core.parameters import REGIONAL, is_list, is_secret, is_ssm, value_text, value_type
from ..core.templates import section, walk
from ..core.values import Json
from ..inputs.constraints import violation
from ..inputs.loader import Expanded, Loaded
from ..inputs.parameter_files import Given
from ..inputs.parameters import default_fault, default_text
from ..reporting.findings import Finding, InputError

_REGION, _ACCOUNT = "AWS::Region", "AWS::AccountId"
# What loops take from a parameter: a name, a count, a switch, a network, or a text to split.
_SHAPES = ("standin{}", "{}", "true", "10.{}.0.0/16", "standin{0}:standin{0}:standin{0}", "standin{0}=standin{0}")

# These only suggest values: the macro judges each.
_SELECTOR, _FIELD = re.compile(r"\b(\w+)[(\[]'?(\w[\w./-]*)'?[)\]]"), re.compile(r"\b(\w+)\.([\w-]+)")


class Attempt(NamedTuple):
    """One try at expanding a template with some stand-ins.

    Without `expanded`, `findings` holds errors. `invented` has the stand-ins that the template does not offer itself.
    """

    expanded: Expanded | None
    findings: tuple[Finding, ...]
    stand_ins: Mapping[str, str] = {}
    invented: Mapping[str, str] = {}


def expand_with_stand_ins(loaded: Loaded, region: str) -> Attempt:
    """Where no stand-in lets the macro succeed, the errors are those of the one that came nearest.

    `region` stands in if none is set.
    """
    best = _attempt(loaded, {})
    if best.expanded:
        return best
    options = _options(loaded, region)
    best = _attempt(loaded, {name: texts[0] for name, texts in options.items()})
    needed: set[str] = set()
    for name in [*options, *options]:  # Twice, since one parameter's error may hide the need for another.
        others = {other: text for other, text in best.stand_ins.items() if other != name}
        if not best.expanded and _attempt(loaded, others).findings != best.findings:
            needed.add(name)
            attempts = (_attempt(loaded, others | {name: text}) for text in options[name])
            best = min(best, *attempts, key=lambda attempt: (not attempt.expanded, len(attempt.findings)))
    if best.expanded:
        needed = {_REGION if name in REGIONAL else name for name in best.expanded.expansion.values_used}
    stand_ins = {name: text for name, text in best.stand_ins.items() if name in needed}
    if best.expanded:  # Again, so that its values hold no stand-in that it did not need.
        best = _attempt(loaded, stand_ins)
    declared = loaded.document.section("Parameters")
    keys = _mapping_keys(loaded.document.tree)
    free = (name for name in stand_ins if name in declared and "AllowedValues" not in section(declared, name))
    invented = {name: stand_ins[name] for name in free if stand_ins[name] not in (*keys, "true")}
    return best._replace(stand_ins=stand_ins, invented=invented)


def _attempt(loaded: Loaded, stand_ins: Mapping[str, str]) -> Attempt:
    if _ACCOUNT in stand_ins:
        loaded = replace(loaded, inputs=replace(loaded.inputs, account_id=stand_ins[_ACCOUNT]))
    if _REGION in stand_ins:
        loaded = replace(loaded, aws=Aws(region=stand_ins[_REGION]))
    overrides = [Given(name, text, "a stand-in") for name, text in stand_ins.items() if name not in (_REGION, _ACCOUNT)]
    try:
        expanded = loaded.expand(overrides=overrides, trace=True)
    except InputError as error:
        return Attempt(None, error.findings, stand_ins)
    except AwsError as error:  # The profile that would give the region cannot be read.
        return Attempt(None, (Finding(loaded.document.name, error.message, ""),), stand_ins)
    return Attempt(expanded, expanded.warnings, stand_ins)


def _options(loaded: Loaded, region: str) -> dict[str, list[str]]:
    """The texts to try, for each parameter that has no value."""
    document, sources = loaded.document, loaded.sources()
    guesses = _guesses(document.tree)
    options = {_REGION: [region], _ACCOUNT: ["123456789012"]}
    if os.environ.get("AWS_ACCOUNT_ID"):
        del options[_ACCOUNT]
    with suppress(AwsError):
        if loaded.aws.region:
            del options[_REGION]
    for name, declaration in document.section("Parameters").items():
        given = sources.chosen.get(name)
        if is_ssm(declaration):  # Its Default and its constraints are about the name in Parameter Store.
            has_value = given in sources.typed
            declaration = {"Type": value_type(declaration), "NoEcho": is_secret(declaration)}
        elif given:
            has_value = given.text is not None
        else:
            has_value = default_text(declaration) is not None and not default_fault(document, name)
        if isinstance(declaration, dict) and not has_value and not is_secret(declaration):
            fitting = (text for text in _texts(declaration, guesses) if not violation(name, declaration, text))
            options[name] = list(dict.fromkeys(fitting))
    return {name: texts for name, texts in options.items() if texts}


def _texts(declaration: dict[str, Json], guesses: list[list[str]]) -> Iterator[str]:
    """The likeliest first. A list gets several members, so that faults between copies show."""
    groups = list(guesses)
    if isinstance(allowed := declaration.get("AllowedValues"), list):
        with suppress(Fault):
            texts = sorted(map(value_text, allowed[:20]), key=lambda text: text in ("", "0"))  # These make no copy.
            groups = [texts[start : start + 2] for start in range(len(texts))]
    for bound, inwards in (("MinValue", math.ceil), ("MaxValue", math.floor)):
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            groups.append([str(inwards(float(declaration[bound])))])
    for bound in ("MinLength", "MaxLength"):
        with suppress(KeyError, TypeError, ValueError):
            length = min(int(declaration[bound]), 4096)
            groups.append(["standin".ljust(length, "x")[:length]])
    groups += [[text] for text in _matching(declaration)]
    return (",".join(group) if is_list(declaration) else group[0] for group in groups)


def _guesses(template: Json) -> list[list[str]]:
    """What a template may ask of a value: the copies that it selects, a shape, a mapping's key, or JSON with fields."""
    texts = [node for _, node in walk(template) if isinstance(node, str)]
    names = section(template, "Resources").keys() | section(template, "Conditions").keys()
    selected = {key for text in texts for name, key in _SELECTOR.findall(text) if name in names} - {"1", "2"}
    numbers = sorted(filter(str.isdecimal, selected), key=lambda text: (len(text), text), reverse=True)
    keys = [*numbers, *sorted(selected.difference(numbers)), "standin2", "standin1"]
    groups = [keys] if selected else []
    groups += [[shape.format(number) for number in (2, 1, 3)] for shape in _SHAPES]
    groups += [[text] for text in ("1", *_mapping_keys(template)[:20], *keys[:20])]
    if any(re.search(r"\|\s*json\b", text) for text in texts):
        variables = {"Each", *(str(node) for path, node in walk(template) if path[-1:] == ("As",))}
        fields = sorted({field for text in texts for name, field in _FIELD.findall(text) if name in variables})
        numbered = {key: dict.fromkeys(fields, str(number)) for number, key in enumerate(keys, 1)}
        switched = dict.fromkeys(keys, dict.fromkeys(fields, "true"))
        groups += [[json.dumps(value)] for value in (keys, numbered, switched)]
    return groups


def _matching(declaration: dict[str, Json]) -> list[str]:
    """A few short texts that fit the AllowedPattern and the other constraints, the same ones in every run."""
    from rstr import Rstr

    maker = Rstr(Random(0))
    try:
        texts = {maker.xeger(declaration["AllowedPattern"]) for _ in range(200)}
    except (re.error, AttributeError, TypeError, LookupError, ValueError):  # There is none, or it is Java's alone.
        return []
    fitting = (text for text in texts if text and text.isprintable() and not violation("", declaration, text))
    return sorted(fitting, key=lambda text: (len(text) < 4, len(text), text))[:3]


def _mapping_keys(template: Json) -> list[str]:
    """The keys at both levels of Mappings, which a parameter often selects from."""
    mappings = [section(section(template, "Mappings"), name) for name in section(template, "Mappings")]
    inner = (key for mapping in mappings for name in mapping for key in section(mapping, name))
    return list(dict.fromkeys([*(key for mapping in mappings for key in mapping), *inner]))
