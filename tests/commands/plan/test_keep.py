"""Each `Keep` that a plan prints is pasted into the template, and must then save the resources."""

import json
import textwrap

import pytest

from tests.support.command_line import actions, plan

HEAD = "Transform: CountMacro\nParameters: {Size: {Type: Number, Default: 2}}\nResources:\n"


def queue(name, loop="", properties="DelaySeconds: 5"):
    return f"  {name}:\n    Type: AWS::SQS::Queue\n    {loop}\n    Properties: {{{properties}}}\n"


def pasted(template, loop, hint):
    return template.replace(f"    {loop}\n", textwrap.indent(hint["text"], "    "), 1)


NAMED = 'QueueName: "${Each}"'
LEVELS = "ForEach: {In: [a, b], As: Zone, ForEach: {Count: 2}}"


@pytest.mark.parametrize(
    ("old", "loop", "properties", "keep"),
    [
        (queue("Db"), "Count: !Ref Size", "DelaySeconds: 5", "Db"),
        (queue("Db"), "Count: 3", 'DelaySeconds: 5, Tags: [{Key: n, Value: "${Each}"}]', "Db"),
        (queue("Db"), "Count: 7", "DelaySeconds: !Ref Each", {"5": "Db"}),
        (queue("Db"), "ForEach: {Count: 2, Start: 0}", "DelaySeconds: 5", "Db"),
        (queue("Db", "", "QueueName: b"), "ForEach: [a, b]", NAMED, {"b": "Db"}),
        (queue("Db", "", "QueueName: 'yes'"), "ForEach: 'no,yes'", NAMED, {"yes": "Db"}),
        (queue("Db", "", "QueueName: b2"), LEVELS, 'QueueName: "${Zone}${Each}"', {"b": {"2": "Db"}}),
        (
            queue("Red", "", "QueueName: r") + queue("Blue", "", "QueueName: b"),
            "ForEach: [b, r, g]",
            NAMED,
            {"b": "Blue", "r": "Red"},
        ),
        (queue("Db", "Count: 2"), "ForEach: [a, b]", "DelaySeconds: 5", {"a": "Db1", "b": "Db2"}),
        (queue("Db") + queue("Spare"), "ForEach: {Count: 2, Keep: Db}", "DelaySeconds: 5", {"1": "Db", "2": "Spare"}),
        (
            queue("Db", "ForEach: [a, b]", NAMED),
            "ForEach: {In: [a, b], LogicalId: 'Q${Each}', Keep: {a: DbA}}",
            NAMED,
            {"a": "DbA", "b": "DbB"},
        ),
    ],
)
def test_the_keep_works_when_pasted(tmp_path, old, loop, properties, keep):
    new = HEAD + queue("Db", loop, properties)
    (hint,) = plan(tmp_path, HEAD + old, new)["hints"]
    assert hint["keep"] == keep
    after = plan(tmp_path, HEAD + old, pasted(new, loop, hint))
    assert not after["destructive"]
    assert all(rename["outcome"] == actions(after).get(rename["old"], "unchanged") for rename in hint["renames"])


def test_references_decide_between_copies_that_are_alike(tmp_path):
    policy = "  {}:\n    Type: AWS::SQS::QueueInlinePolicy\n    {}\n    Properties: {{Queue: !Ref {}}}\n".format
    old = HEAD + queue("One", "", "QueueName: a") + queue("Two", "", "QueueName: b")
    old += policy("First", "", "Two") + policy("Second", "", "One")
    new = HEAD + queue("Q", "ForEach: [a, b]", NAMED) + policy("P", "ForEach: {Like: Q}", "Q")
    hints = {hint["loop"]: hint for hint in plan(tmp_path, old, new)["hints"]}
    assert hints["P"]["keep"] == {"a": "Second", "b": "First"}
    new = pasted(pasted(new, "ForEach: [a, b]", hints["Q"]), "ForEach: {Like: Q}", hints["P"])
    assert actions(plan(tmp_path, old, new)) == {}


def test_a_hint_says_when_the_kept_name_is_not_enough(tmp_path):
    old, new = queue("Db", "", "QueueName: jobs"), queue("Db", "Count: 2", "QueueName: jobs-%d")
    (hint,) = plan(tmp_path, HEAD + old, HEAD + new)["hints"]
    assert hint["renames"] == [{"old": "Db", "new": "Db1", "outcome": "replaced"}]
    assert hint["advice"] == "Also write ${Each} for each %d."


def test_a_hint_says_what_else_must_be_mended(tmp_path):
    new = HEAD + queue("Db", "Count: 2") + "Outputs: {Url: {Value: !Ref Db1}}"
    (hint,) = plan(tmp_path, HEAD + queue("Db"), new)["hints"]
    assert hint["advice"].startswith("Then mend Outputs.Url.Value")


def test_a_json_template_gets_json(tmp_path):
    old = json.dumps(
        {"Transform": "CountMacro", "Resources": {"Db": {"Type": "AWS::SQS::Queue", "Properties": {"DelaySeconds": 1}}}}
    )
    new = old.replace('"DelaySeconds"', '"Count": 2, "DelaySeconds"')
    (hint,) = plan(tmp_path, old, new)["hints"]
    assert actions(plan(tmp_path, old, new.replace('"Count": 2', hint["text"]))) == {"Db2": "added"}


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        (HEAD + queue("Db", "Count: 1"), HEAD + queue("Db"), "name it Db1 again"),
        (HEAD + queue("Db"), HEAD.replace("CountMacro", "Count") + queue("Db", "Count: 1"), "Transform: CountMacro"),
        (HEAD + queue("Db"), HEAD + queue("Db", "ExplodeMap: M") + "Mappings: {M: {A: {B: c}}}", "ResourceName: Db"),
    ],
)
def test_where_keep_cannot_help_the_hint_says_what_can(tmp_path, old, new, advice):
    (hint,) = plan(tmp_path, old, new)["hints"]
    assert advice in hint["advice"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (queue("Db", "Count: 3"), queue("Db", "Count: 2")),
        (queue("Db", "ForEach: [a, b]", NAMED), queue("Db", "ForEach: [a, c]", NAMED)),
        (queue("Db"), queue("Mail", "Count: 2", "FifoQueue: true, QueueName: 'x${Each}'")),
        (queue("Db"), queue("Db", "Count: 2").replace("SQS::Queue", "SNS::Topic")),
    ],
)
def test_no_hint_without_a_likeness(tmp_path, old, new):
    data = plan(tmp_path, HEAD + old, HEAD + new)
    assert (data["destructive"], data["hints"]) == (True, [])
