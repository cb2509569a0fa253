"""Expand a generated looped template and fold the result: it expands the same, and is shorter."""

import random
import re

import pytest

import count_macro
from count_macro.documents.writer import to_json, to_yaml
from tests.support.folding import folding

WORDS = ["mail", "scan", "bill", "audit", "order-events", "on", "search"]
STEMS = ["Web", "Worker", "Store", "Cache", "Relay"]
TYPES = ["AWS::SQS::Queue", "AWS::SNS::Topic", "AWS::EC2::Instance", "Custom::Thing"]
CONSTANTS = [
    1,
    1.5,
    True,
    "1",
    "it's",
    'a "b"',
    "x: y",
    "#",
    "é😀",
    "100%d",
    "${HOME}",
    [],
    {},
    ["a", 2],
    {"Ref": "Env"},
]


def values(counted):
    found = [
        "name-${Each}",
        {"Ref": "Each"},
        {"Fn::Sub": "${Env}-${Each}"},
        {"Fn::Join": ["-", [{"Ref": "Env"}, "${Each}"]]},
        {"Fn::Base64": {"Fn::Sub": "#!/bin/sh\necho ${Each} ${!HOME} # ${AWS::Region}\n"}},
        {"Fn::If": ["IsLive", "live-${Each}", {"Ref": "AWS::NoValue"}]},
        [{"Key": "Name", "Value": "${Each | upper}"}],
        [{"ForEach": {"In": [80, 443, 22], "As": "Port"}, "From": {"Ref": "Port"}, "To": "${Each}", "Over": "tcp"}],
    ]
    return found + [{"Ref": "Each + 1"}, "10.0.${Each}.0/24", "n${Each | pad 3}"] * counted


def looped_template(chance):
    resources, outputs, leader, counted = {}, {}, None, False
    for stem in chance.sample(STEMS, chance.randint(1, 4)):
        properties = {f"Fixed{n}": chance.choice(CONSTANTS) for n in range(chance.randint(5, 7))}
        if leader and chance.random() < 0.5:
            options = {"Like": leader}
            properties["Target"] = chance.choice([{"Ref": leader}, {"Fn::GetAtt": [leader, "Arn"]}])
        elif counted := chance.random() < 0.5:
            options = {"Count": chance.randint(2, 12), "Start": chance.choice([0, 1, 1])}
        else:
            options = {"In": chance.sample(WORDS, chance.randint(2, 5))}
        if chance.random() < 0.4:
            options["LogicalId"] = f"The${{Each | pascal}}{stem}"
        properties |= {f"Varied{n}": chance.choice(values(counted)) for n in range(chance.randint(0, 4))}
        resources[stem], leader = {"Type": chance.choice(TYPES), "ForEach": options, "Properties": properties}, stem
        if chance.random() < 0.5:
            item = chance.choice(
                [{"Ref": f"{stem}(*)"}, {"ForEach": {"Like": stem}, "Arn": {"Fn::Sub": f"${{{stem}}}/*"}}]
            )
            resources[f"All{stem}"] = {"Type": f"Custom::{stem}", "Properties": {"Of": ["first", item]}}
        if chance.random() < 0.5:
            outputs[f"{stem}Id"] = {"ForEach": {"Like": stem}, "Description": "Of ${Each}", "Value": {"Ref": stem}}
    return {
        "Parameters": {"Env": {"Type": "String"}},
        "Conditions": {"IsLive": {"Fn::Equals": [{"Ref": "Env"}, "live"]}},
        "Resources": resources,
    } | ({"Outputs": outputs} if outputs else {})


@pytest.mark.parametrize("seed", range(40))
def test_an_expanded_template_folds_back_into_no_more_resources_than_it_had(seed):
    chance = random.Random(seed)
    looped = looped_template(chance)
    expanded = count_macro.expand(looped)
    entries = list(expanded["Resources"].items())
    expanded["Resources"] = dict(chance.sample(entries, len(entries)) if seed % 3 == 0 else entries)
    text = chance.choice([to_yaml, to_json])(expanded).replace("\n", chance.choice(["\n", "\r\n"]))
    done = folding(text)
    assert done.left_out == []
    assert done.result.source.text.count("\n") < text.count("\n")
    assert len(done.result.tree["Resources"]) <= len(looped["Resources"])


@pytest.mark.parametrize("seed", range(40))
def test_with_slips_and_comments_scattered_in_it_nothing_changes_and_no_comment_is_lost(seed):
    chance = random.Random(seed)
    lines = to_yaml(count_macro.expand(looped_template(chance))).splitlines()
    for number, line in enumerate(lines):
        if re.match(r" +(Fixed|Varied)\d: [^|]*$", line) and chance.random() < 0.06:
            key = line.partition(":")[0]
            lines[number] = chance.choice(
                ["", f"{key}: odd", f"{key}: 7", f"{line} # note {number}.", f"  # note {number}.\n{line}"]
            )
    text = "\n".join(lines)
    done = folding(text, tables=seed % 2 == 0)
    assert done.left_out == []
    assert set(re.findall(r"note \d+\.", done.result.source.text)) == set(re.findall(r"note \d+\.", text))
