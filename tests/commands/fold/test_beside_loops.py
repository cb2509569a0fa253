"""Beside a loop that a parameter sizes, fold folds the entries that cannot interact with it."""

import pytest

import count_macro
from count_macro.commands.fold.proof import Proof, Unproved
from count_macro.commands.fold.run import Options, fold
from count_macro.documents.reader import parse_template
from tests.support.folding import QUEUES, folding, section

HEAD = """\
Transform: CountMacro
Parameters:
  Size: {Type: Number, Default: 2}
  Names: {Type: CommaDelimitedList, Default: "a,b"}
Conditions:
  Wanted: !Equals [!Ref Size, 2]
"""
WEB = "  Web: {Type: AWS::SNS::Topic, Count: !Ref Size}\n"
DISK = """
    Disk@:
      Type: AWS::EC2::Volume
      Condition: Wanted
      Properties:
        Size: 100
        Encrypted: true
"""
DISKS = section("", DISK, [1, 2, 3])
VALUES = [{"Size": size, "Names": names} for size in ("1", "2", "5") for names in ("", "a,b", "Disk1,alarm")]


def fold_beside(text):
    done = folding(HEAD + QUEUES + text)
    for values in VALUES:
        assert count_macro.expand(done.result.tree, values) == count_macro.expand(done.original.tree, values)
    return done


@pytest.mark.parametrize(
    "existing",
    [
        WEB,
        WEB + "Outputs:\n  All: {Value: !Join [',', !Ref Web(*)]}\n  One: {Value: !Ref Web1}\n",
        WEB + "  Alarm: {Type: AWS::SNS::Topic, ForEach: {Like: Web}, DependsOn: [Web, MailQueue]}\n",
        WEB + "Globals:\n  Function: {Environment: {Variables: {Topic: !Ref Web(1)}}}\n",
        "  Web: {Type: AWS::SNS::Topic, ForEach: !Ref Names, Properties: {Name: '${Each}', To: !Ref MailQueue}}\n",
        "  Web: {Type: AWS::SNS::Topic, Properties: {Tags: [{ForEach: !Ref Names, Key: !Ref Each}]}}\n",
        "  Web: {Type: AWS::SNS::Topic, Properties: {Seconds: !Ref Size * 60}}\n",
    ],
)
def test_the_rest_is_folded_and_what_needs_a_value_stays_as_written(existing):
    done = fold_beside(DISKS + existing)
    assert ([loop.name for loop in done.loops], done.left_out) == (["Queue", "Disk"], [])
    assert done.result.source.text.endswith(existing)


@pytest.mark.parametrize(
    ("shared", "existing"),
    [
        ("Loops: {Webs: !Ref Names}", "  Web: {Type: AWS::SNS::Topic, ForEach: {Like: Webs}}\n"),
        ("Loops: {Unused: !Ref Names}", ""),
        ("Let: {Twice: !Ref Size * 2}", "  Web: {Type: AWS::SNS::Topic, Properties: {Size: !Ref Twice}}\n"),
        ("Let: {Host: !Sub 'a${Size}', Url: !Sub 'b${Host}'}", "Outputs:\n  Url: {Value: !Sub '${Url}/'}\n"),
    ],
)
def test_a_shared_loop_or_value_that_needs_a_value_is_set_aside_with_its_users(shared, existing):
    done = fold_beside(f"{DISKS}{existing}Metadata:\n  CountMacro:\n    {shared}\n")
    assert ([loop.name for loop in done.loops], done.left_out) == (["Queue", "Disk"], [])


def test_what_a_shared_value_mentions_counts_as_mentioned():
    done = fold_beside(DISKS + WEB + "Metadata: {CountMacro: {Let: {Second: !Ref Disk2}}}\n")
    assert "Let.Second may refer to Disk2" in done.left_out[0].reason


def test_a_parameter_without_a_default_is_no_obstacle():
    original = parse_template(HEAD.replace(", Default: 2", "") + QUEUES + WEB, "t.yaml")
    assert [loop.name for loop in fold(original, Options()).loops] == ["Queue"]


@pytest.mark.parametrize(
    ("existing", "reason"),
    [
        ("  Web: {Type: AWS::SNS::Topic, Count: !Ref Size, DependsOn: Disk2}\n", "may refer to Disk2"),
        ("  Web: {Type: AWS::SNS::Topic, Count: !Ref Size, DependsOn: 'Disk${Each}'}\n", "may refer to Disk"),
        ("  Web: {Type: AWS::SNS::Topic, Count: !Ref Size, DependsOn: Disk%d}\n", "may refer to Disk"),
        ("  Web: {Type: AWS::SNS::Topic, ForEach: !Ref Names, DependsOn: [!Ref Each]}\n", "may refer to Disk"),
        ("  Web: {Type: AWS::SNS::Topic, ForEach: {Count: !Ref Size, As: Disk}}\n", "may refer to Disk"),
        ("Outputs:\n  Id: {Count: !Ref Size, Value: !Ref Disk1}\n", "may refer to Disk1"),
        ("Outputs:\n  Id: {ForEach: !Ref Names, Value: !Sub '${${Each}}'}\n", "may refer to Disk"),
        ("  Di: {Type: AWS::SNS::Topic, ForEach: !Ref Names}\n", "could be named Disk"),
        ("  Web: {Type: AWS::SNS::Topic, ForEach: {In: !Ref Names, LogicalId: 'D${Each}k'}}\n", "could be named Disk"),
        ("  Web: {Type: AWS::SNS::Topic, ForEach: {Count: !Ref Size, Keep: Disk}}\n", "could be named Disk"),
    ],
)
def test_a_loop_that_could_change_an_existing_one_is_left_out(existing, reason):
    done = fold_beside(DISKS + existing)
    assert "Disk" not in [loop.name for loop in done.loops]
    assert reason in next(each.reason for each in done.left_out if each.name == "Disk")


@pytest.mark.parametrize("reference", ["DependsOn: Web", "DependsOn: Web1", "Metadata: {Of: !Ref Web(*)}"])
def test_entries_that_name_its_copies_are_left_out(reference):
    done = fold_beside(WEB + DISKS.replace("Condition: Wanted", reference))
    assert [loop.name for loop in done.loops] == ["Queue"]
    assert [each.name for each in done.left_out] == ["Disk1, Disk2, Disk3"]


def test_the_proof_rejects_any_change_to_what_it_set_aside():
    original = HEAD + QUEUES + WEB
    with pytest.raises(Unproved, match=r"change Resources\.Web"):
        Proof(parse_template(original, "t.yaml"), None).check(original.replace("Count: !Ref Size", "Count: 2"))
