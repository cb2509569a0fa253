"""Fold changes the entries that it folds, and no other byte."""

import json

import pytest

from tests.support.folding import LONG_QUEUE, QUEUE, QUEUES, folded, folding, section, stays, tree

KEYS = ["Mail", "Scan", "Bill"]
LOOP = folded(QUEUES).removeprefix("Transform: CountMacro\n")


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_line_ends_stay(ending):
    assert folded(QUEUES.replace("\n", ending)) == folded(QUEUES).replace("\n", ending)


def test_a_missing_final_line_break_stays_missing():
    assert folded(QUEUES.rstrip()) == folded(QUEUES).rstrip()


def test_a_script_that_becomes_the_end_of_the_file_keeps_its_line_break():
    script = "  Script:\n    Type: AWS::SSM::Document\n    Metadata: |\n      echo\n"
    text = section("Resources", QUEUE, KEYS[:2]) + script + section("", QUEUE, KEYS[2:]).rstrip()
    assert folded(text).endswith(script)


def test_wider_indentation_is_followed():
    conditions = section("Conditions", "Is@:\n  Fn::Equals:\n    - a\n    - @\n", [1, 2, 3]) + QUEUES
    assert "\n    Is:\n        ForEach: {Count: 3}\n        Yield:\n            Fn::Equals:\n" in folded(
        conditions.replace("  ", "    ")
    )


def test_entries_between_the_copies_and_the_blank_lines_around_them_stay():
    other = "  Alerts:   {Type:  AWS::SNS::Topic }   # \U0001f4df\n\n  # Section\n\n"
    text = section("Resources", QUEUE, KEYS[:1]) + "\n" + other + section("", QUEUE, KEYS[1:], "\n") + "\n# End\n"
    assert folded(text) == f"Transform: CountMacro\n{LOOP}\n{other[:-1]}\n# End\n"


def test_the_first_copys_comments_stay_and_equal_ones_go():
    entry = QUEUE.replace("    @Queue:", "    # Work.\n    @Queue:  # Kept").replace("60", "60  # seconds")
    text = folded(section("Resources", entry + "        # FifoQueue: true\n", KEYS))
    assert [line[line.index("#") :] for line in text.splitlines() if "#" in line] == [
        "# Work.",
        "# Kept",
        "# seconds",
        "# FifoQueue: true",
    ]


def test_another_copys_comment_goes_to_its_row():
    text = folded(QUEUES.replace("  Mail", "  # Work.\n  Mail").replace("  Scan", "  # Slow at night.\n  Scan"))
    assert "  # Work.\n  Queue:\n" in text
    assert "        - mail\n        # Slow at night.\n        - scan\n" in text


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_where_every_copy_has_its_own_comment_each_goes_to_its_row(ending):
    entry = LONG_QUEUE.replace("    @Queue:", "    # For @-.\n    @Queue:").replace("60", "60  # @# retries")
    text = folded(section("Resources", entry, KEYS).replace("\n", ending)).replace(ending, "\n")
    assert "      In:\n        # For mail.\n        # VisibilityTimeout: 0 retries\n        - mail\n" in text
    assert "Resources:\n  Queue:\n" in text
    assert "VisibilityTimeout: 60\n" in text


def test_a_count_has_no_rows_so_a_comment_moves_above_the_loop_with_its_copys_name():
    text = section("Resources", QUEUE.replace("@Queue", "Queue@"), [1, 2, 3])
    assert "  # Queue2: Slow.\n  Queue:\n" in folded(text.replace("  Queue2", "  # Slow.\n  Queue2"))


def test_copies_with_much_of_their_own_to_say_stay():
    story = "  # Slow.\n  # At night.\n  # Ask first.\n"
    assert stays(QUEUES.replace("  Scan", f"{story}  Scan").replace("  Bill", f"{story}  Bill"))


@pytest.mark.parametrize(
    ("written", "looped"),
    [
        ("'it''s @-'", "'it''s ${Each}'"),
        ('"a\\t@-"', '"a\\t${Each}"'),
        ("[x, q-@-]", '[x, "q-${Each}"]'),
        ("{Fn::GetAtt: [@-x, Arn]}", '{Fn::GetAtt: ["${Each}x", Arn]}'),
        ("|  # shell\n          #!/bin/sh  \n\n          run   @- # now\n          # end", None),
        (">-\n          one @-\n          two\n\n          @- three", None),
        ("one\n          @- two", None),
        ('"one \\"x\\"\n          @- two"', None),
        ("!Sub |\n          ${AWS::Region} ${!HOME}\n            @-", None),
    ],
)
def test_a_scalar_keeps_its_style(written, looped):
    text = folded(section("Resources", QUEUE.replace("60", written), KEYS))
    expected = looped or written.replace("@-", "${Each}").replace("\n  ", "\n")
    assert f"VisibilityTimeout: {expected}\n" in text


def test_a_file_with_only_long_forms_gets_no_tag():
    entry = QUEUE.replace("!Sub ${AWS::StackName}-@-", "\n          Ref: Name@").replace("60", "@")
    assert "      VisibilityTimeout: {Ref: Each}\n" in folded(section("Resources", entry, [1, 2, 3]))


@pytest.mark.parametrize("indent", [2, 4, "\t"])
def test_json_stays_json_with_its_own_indentation(indent):
    template = tree(
        section("Conditions", "Is@: !Equals [a, n@]\n", [1, 2, 3]) + QUEUES + "  T: {Type: AWS::SNS::Topic}"
    )
    text = folded(json.dumps(template, indent=indent))
    result = json.loads(text)
    options = [result["Conditions"]["Is"]["ForEach"], result["Resources"]["Queue"]["ForEach"]]
    result["Conditions"]["Is"]["ForEach"], result["Resources"]["Queue"]["ForEach"] = "first", "second"
    expected = json.dumps(result, indent=indent)
    assert text == expected.replace('"first"', json.dumps(options[0])).replace('"second"', json.dumps(options[1]))


def test_entries_in_flow_style_fold():
    text = folded(section("Resources", "'Topic@': {Type: AWS::SNS::Topic, Metadata: {N: t@}}\n", range(1, 8)))
    assert text.endswith("""  'Topic': {Type: AWS::SNS::Topic, ForEach: {Count: 7}, Metadata: {N: 't${Each}'}}\n""")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# Licence\n---\n", "# Licence\n---\nTransform: CountMacro\n"),
        (
            "AWSTemplateFormatVersion: 2010-09-09 # v\n",
            "AWSTemplateFormatVersion: 2010-09-09 # v\nTransform: CountMacro\n",
        ),
        ("Transform: Other # mine\n", "Transform: [CountMacro, Other] # mine\n"),
        ("Transform:\n  Other\n", "Transform:\n  [CountMacro, Other]\n"),
        ("Transform: [A, B]\n", "Transform: [CountMacro, A, B]\n"),
        ("Transform: []\n", "Transform: [CountMacro]\n"),
        ("Transform:\n- A\n", "Transform:\n- CountMacro\n- A\n"),
        ("Transform:\n  # first\n  - A\n", "Transform:\n  - CountMacro\n  # first\n  - A\n"),
        ("Transform:\n  Name: A\n", "Transform:\n  [CountMacro, {Name: A}]\n"),
        ("Transform: [CountMacro]\n", "Transform: [CountMacro]\n"),
    ],
)
def test_the_macro_is_put_first_in_transform(old, new):
    assert folded(old + QUEUES) == new + LOOP


def test_the_macro_may_have_another_name():
    assert folding(QUEUES, macro_name="Loops").result.tree["Transform"] == "Loops"
