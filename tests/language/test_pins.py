"""The rule that holds a result to the parameter values that shaped it."""

import json
import random

import pytest
from cfnlint.api import lint

from count_macro import Limits, expand
from tests.support.cases import build_event, invoke, load
from tests.support.rules import PIN, pin_refusals, refusals, without_pin

QUEUE = {"Type": "AWS::SQS::Queue"}


def over(source, kind="CommaDelimitedList", **declaration):
    """A template with the parameter P, and one loop."""
    return {"Parameters": {"P": {"Type": kind, **declaration}}, "Resources": {"Queue": {**QUEUE, "ForEach": source}}}


def processed(template, parameters=(), **case):
    reply, _ = invoke(build_event({"template": template, "parameters": parameters, **case}), pinned=True)
    assert reply["status"] == "success", reply["errorMessage"]
    return reply["fragment"]


def test_a_template_that_reads_no_value_gets_no_rule():
    assert "Rules" not in processed(over(["a"]), {"P": "x"})


@pytest.mark.parametrize(
    "kind", ["List<Number>", "List<AWS::EC2::Subnet::Id>", "AWS::SSM::Parameter::Value<List<String>>"]
)
def test_a_type_that_a_rule_may_see_otherwise_is_left_out(kind):
    assert "Rules" not in processed(over({"Ref": "P"}, kind), {"P": "1,2"})


def test_the_sample_names_and_snippets_get_no_rule():
    template = {"Parameters": {"P": {"Type": "Number"}}, "Resources": {"Queue": {**QUEUE, "Count": {"Ref": "P"}}}}
    assert list(processed(template, {"P": 2}, macro="Count")) == ["Parameters", "Resources"]
    event = build_event({"template": template, "parameters": {"P": 2}}) | {"fragment": template["Resources"]}
    assert list(invoke(event, pinned=True)[0]["fragment"]) == ["Queue1", "Queue2"]


def test_the_stack_parameter_turns_it_off(monkeypatch):
    monkeypatch.setenv("PIN_PARAMETERS", "false")
    assert "Rules" not in processed(over({"Ref": "P"}), {"P": "a"})


@pytest.mark.parametrize("name", ["AWS::Region", "AWS::Partition", "AWS::URLSuffix"])
def test_the_region_is_held_for_all_that_follows_from_it(name):
    result = processed(over({"In": {"Fn::Sub": f"a,${{{name}}}"}}), region="cn-north-1")
    assert refusals(result, {"AWS::Region": "cn-north-1"}) == []
    assert len(refusals(result, {"AWS::Region": "us-east-1"})) == 1


@pytest.mark.parametrize("seen", [[""], []])
def test_a_blank_list_passes_however_a_rule_sees_it(seen):
    template = over({"Ref": "P"})
    template["Resources"]["Always"] = QUEUE
    result = processed(template, {"P": ""})
    assert refusals(result, {"P": seen}) == []
    assert refusals(result, {"P": ["a"]})


def test_the_spaces_of_a_default_pass_even_if_a_rule_does_not_trim():
    default = "a ,  b,\n c\n"
    assert refusals(processed(over({"Ref": "P"}, Default=default)), {"P": default.split(",")}) == []


def test_the_rule_of_an_earlier_expansion_stays():
    first = processed(over({"Ref": "P"}), {"P": "a"})
    first["Parameters"]["Size"] = {"Type": "Number", "Default": 1}
    first["Resources"]["More"] = {**QUEUE, "Count": {"Ref": "Size"}}
    second = processed(first, {"P": "a"})
    assert refusals(second, {"P": ["a"], "Size": "1"}) == []
    assert refusals(second, {"P": ["b"], "Size": "1"})
    assert refusals(second, {"P": ["a"], "Size": "2"})


def test_hundreds_of_members_are_held():
    names = [f"n{number}" for number in range(491)]
    result = processed(over({"Ref": "P"}), {"P": ",".join(names)})
    assert refusals(result, {"P": names}) == []
    assert refusals(result, {"P": names[:-1]})
    assert refusals(result, {"P": [*names, "new"]})


@pytest.mark.parametrize("room", [0, 150, 400, 3000, 6000])
def test_the_rule_holds_what_fits(room):
    names = [f"n{number}" for number in range(100)]
    template, values = over({"Ref": "P"}), {"P": ",".join(names)}

    def size(result):
        return len(json.dumps(result, separators=(",", ":")))

    limit = size(expand(template, values)) + room
    result = expand(template, values, pin=True, limits=Limits(template_bytes=limit))
    assert size(result) <= limit
    assert refusals(result, {"P": names}) == []
    assert bool(refusals(result, {"P": [*names, "new"]})) == (room >= 3000)


def test_the_function_stays_within_the_limit_when_the_result_is_nearly_full():
    template = over({"Ref": "P"})
    template["Resources"]["Queue"]["Metadata"] = {"Note": "x" * 2430}
    result = processed(template, {"P": ",".join(f"n{number}" for number in range(400))})
    assert 998_000 < len(json.dumps(result, separators=(",", ":"))) <= 1_000_000


def test_the_library_pins_when_it_is_asked_to():
    template = over({"Ref": "P"})
    assert expand(template, {"P": "a,b"}, pin=True) == processed(template, {"P": "a,b"})
    assert "Rules" not in expand(template, {"P": "a,b"})


def test_cfn_lint_accepts_every_form_of_the_rule():
    template = load("""
        Parameters:
          Size: {Type: Number, Default: 2}
          Text: {Type: String, Default: "a, b"}
          One: {Type: CommaDelimitedList, Default: a}
          Blank: {Type: CommaDelimitedList, Default: ""}
          Many: {Type: CommaDelimitedList, Default: "a, b, c, d, e, f, g, h, i, j, k"}
        Resources:
          A: {Type: "AWS::SQS::Queue", Count: !Ref Size}
          B: {Type: "AWS::SQS::Queue", ForEach: !Ref Text}
          C: {Type: "AWS::SQS::Queue", ForEach: !Ref One}
          D: {Type: "AWS::SQS::Queue", ForEach: !Ref Blank}
          E: {Type: "AWS::SQS::Queue", ForEach: !Ref Many}
          F: {Type: "AWS::SQS::Queue", ForEach: !Sub "${AWS::Region},${AWS::AccountId}"}
    """)
    result = processed(template)
    assert len(result["Rules"][PIN]["Assertions"]) == 10
    assert lint(json.dumps(result)) == []


WORDS = ["red", "green", "blue", "eu-west", "x1", "Mail", "grün", "a.b", *(f"w{number}" for number in range(14))]
LOOPS = [
    "Count: !Ref Size",
    "Count: !Ref Size + 1",
    "Count: !If [IsProd, 3, 1]",
    "Count: !FindInMap [Stages, !Ref Stage, Size]",
    "ForEach: !Ref Names",
    "ForEach: !Ref Text",
    "ForEach: {In: !Split [',', !Join [',', !Ref Names]]}",
    "ForEach: {In: !Ref Names, Where: !Not [!Equals [!Ref Each, !Ref Word]]}",
    "ForEach: {In: [red, green, blue], Where: !Contains [!Ref Names, !Ref Each]}",
    "ForEach: {Count: 2, Where: !Condition IsProd}",
    "Count: 2, Properties: {DelaySeconds: !Ref Size * 2, QueueName: !Sub '${Word}-${Each}'}",
    "Properties: {Tags: [{ForEach: !Ref Names, Key: !Ref Each, Value: !Ref Word}]}",
    "Count: 1, Properties: {QueueName: !Sub '${Word | upper}'}",
]


def random_template(chance):
    loops = ", ".join(f"Q{n}x: {{Type: Queue, {loop}}}" for n, loop in enumerate(chance.sample(LOOPS, 2)))
    return load(f"""
        Parameters:
          Size: {{Type: Number}}
          Stage: {{Type: String}}
          Word: {{Type: String}}
          Text: {{Type: String}}
          Names: {{Type: CommaDelimitedList}}
        Mappings: {{Stages: {{dev: {{Size: 1}}, test: {{Size: 1}}, prod: {{Size: 4}}}}}}
        Conditions: {{IsProd: !Equals [!Ref Stage, prod]}}
        Resources: {{Always: {{Type: Queue}}, {loops}}}
    """)


def random_values(chance):
    def words():
        return chance.choice([",", ", "]).join(chance.sample(WORDS, chance.choice([0, 1, 2, 2, 3, 11, 21])))

    size = chance.choice(["0", "1", "2", "3", "12"])
    stage = chance.choice(["dev", "test", "prod"])
    return {"Size": size, "Stage": stage, "Word": chance.choice(WORDS), "Text": words(), "Names": words()}


@pytest.mark.parametrize("seed", range(4))
def test_the_rule_accepts_the_values_used_and_refuses_those_that_give_other_resources(seed):
    chance, refused = random.Random(seed), 0
    for _ in range(25):
        template, values = random_template(chance), random_values(chance)
        result = processed(template, values)
        event = build_event({"template": template, "parameters": values})
        assert pin_refusals(result, event) == []
        event["templateParameterValues"]["Names"] = values["Names"].split(",")  # A rule may see them untrimmed.
        assert pin_refusals(result, event) == []

        for name, value in random_values(chance).items():
            other = values | {name: value}
            is_reordered = name == "Names" and {*value.replace(" ", "").split(",")} == {
                *values[name].replace(" ", "").split(",")
            }
            if without_pin(processed(template, other)) != without_pin(result) and not is_reordered:
                assert pin_refusals(result, build_event({"template": template, "parameters": other})), (template, other)
                refused += 1
    assert refused > 15
