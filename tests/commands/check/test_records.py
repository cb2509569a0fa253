"""Data that a loop does not read as it was meant."""

import pytest

KEPT = "DeletionPolicy: !If [!Ref Each.Retain, Retain, Delete]"


def looping(options, body=KEPT, before=""):
    return f"Resources:\n  It:\n    Type: AWS::SNS::Topic\n    ForEach: {{{options}}}\n    {body}\n{before}"


@pytest.mark.parametrize(
    ("options", "body", "more", "field"),
    [
        ("In: {a: {Retian: true}, b: {}}, Defaults: {Retain: false}", KEPT, "", "Retian"),
        ("In: {a: {retain: true}}, Defaults: {Retain: false}", KEPT, "", "retain"),
        ("In: [{N: a, Retained: false}], Key: !Ref Each.N, Defaults: {Retain: false}", KEPT, "", "Retained"),
        ("In: {a: {Tabel: x}, b: {Table: y}}, Where: !Ref Each | has 'Table'", "", "", "Tabel"),
        (
            "In: {a: {Enabeld: true}, b: {Enabled: true}}, Defaults: {Enabled: false}, Where: !Ref Each.Enabled",
            "",
            "",
            "Enabeld",
        ),
        ("In: !FindInMap [M], Defaults: {Retain: false}", KEPT, "Mappings: {M: {a: {Retian: true}}}", "Retian"),
        (
            "In: {a: {Retain: false, a: {Retian: true}}}",
            "Metadata: {A: !Ref Each.Retain, B: !Ref Each | get Each::Key | has 'Retain'}",
            "",
            "Retian",
        ),
        ("In: {a: {Disk: {Szie: 1}}}", "Metadata: {A: \"${Each.Disk | has 'Size'}\"}", "", "Szie"),
        (
            "In: {a: {Tabel: x}}",
            "",
            "  Db: {Type: A::B::C, ForEach: {Like: It, Where: !Ref Each | has 'Table'}}",
            "Tabel",
        ),
        (
            "In: {a: {Ports: 1}}, Defaults: {Port: 2}",
            "",
            "  B: {Type: A::B::C, ForEach: {In: {b: {Ports: 1}}}, Metadata: !Ref Each.Ports}",
            "Ports",
        ),
    ],
)
def test_a_field_that_is_nearly_an_expected_one(findings, options, body, more, field):
    (found,) = findings(looping(options, body, more))
    assert (found.rule, found.severity, found.path[-1]) == ("unread-field", "error", field)


def test_a_mistyped_field_in_a_parameters_json(findings):
    parameters = """Parameters: {Jobs: {Type: String, Default: '{"a": {"Retian": true}}'}}"""
    (found,) = findings(looping("In: !Ref Jobs | json, Defaults: {Retain: false}", before=parameters))
    assert (found.rule, found.path) == ("unread-field", ("Parameters", "Jobs"))


@pytest.mark.parametrize(
    ("options", "body"),
    [
        ("In: {a: {Comment: x}}, Defaults: {Retain: false}", KEPT),
        ("In: {a: {Retain: true, Retains: x}}", KEPT),
        ("In: {a: {Retian: true}}, Defaults: {Retain: false}", "Metadata: {Whole: !Ref Each}"),
        ("In: {a: {Ports: 1}, b: {}}, Defaults: {Port: 2}, Where: !Ref Each::Key == 'b'", "Metadata: {A: !Ref Each}"),
        ("In: {a: {Ports: 1}}, Defaults: {Port: 2}", "Metadata: {A: !If [false, !GetAtt Each.Ports, x]}"),
        ("In: {a: {Prio: 1, Stages: {prod: {}}}}", "Metadata: {A: !Ref Each.Prio}"),
        ("In: {names: {Name: a}}", "Metadata: {A: !Ref Each.Name}"),
        ("In: {a: {Name: a, Contact: {name: Ann}}}", "Metadata: {A: !Ref Each.Name}"),
        ("In: {a: {Port: 1, Peers: [{Ports: 2}]}}", "Metadata: {A: !Ref Each.Port}"),
    ],
)
def test_a_field_that_is_read_or_like_no_other_passes(findings, options, body):
    assert findings(looping(options, body)) == []


@pytest.mark.parametrize(
    ("items", "body", "spelling"),
    [
        ("[111122223333, 012345670123]", "", "012345670123"),
        ("[se, no]", "", "no"),
        ("[07, 11]", "", "07"),
        ("{se: 1, no: 2}", "", "no"),
        ("{a: {Id: 012345670123}}", "Metadata: {Account: !Ref Each.Id}", "012345670123"),
        ("{a: {At: 12:30}}", "Metadata: {At: 'at ${Each.At}'}", "12:30"),
        ("{a: {Python: 3.10}}", "Metadata: {Runtime: 'python${Each.Python}'}", "3.10"),
        ("{a: {Version: 1.10}}", "Properties: {DisplayName: !Ref Each.Version}", "1.10"),
        ("{a: {Land: NO}}", "Properties: {Tags: [{Key: k, Value: !Ref Each.Land}]}", "NO"),
        ("{ 012345670123: 1}", "", "012345670123"),
        ("{a: {Land: no}, b: {Land: se}}, Where: !Ref Each.Land != 'no'", "", "no"),
        ("{a: {}}, Defaults: {Day: 01}", "Metadata: {Day: !Sub 'day-${Each.Day}'}", "01"),
    ],
)
def test_an_item_whose_spelling_is_lost(findings, items, body, spelling):
    template = looping(f"In: {items}", body)
    (found,) = findings(template)
    assert (found.rule, found.severity, found.line) == ("retyped-item", "error", 4)
    assert f'"{spelling}"' in found.fix
    assert findings(template.replace(f" {spelling}", f' "{spelling}"').replace("[07", '["07"')) == []


@pytest.mark.parametrize("where", ['!Equals [!Ref Each.Land, "no"]', "!Ref Each.Land == Home"])
def test_an_item_that_is_compared_with_its_spelling(findings, where):
    more = '  Other: {Type: AWS::SNS::Topic}\nParameters: {Home: {Type: String, Default: "no"}}'
    found = findings(looping(f"In: {{a: {{Land: no}}}}, Where: {where}", "", more))
    assert [each.rule for each in found] == ["retyped-item"]


def test_an_item_of_a_cycle(findings):
    (found,) = findings(looping("Count: 2", "Properties: {DisplayName: {Each::Cycle: [se, no]}}"))
    assert (found.rule, found.path[-2:]) == ("retyped-item", ("Each::Cycle", 1))


def test_an_item_from_a_mapping_is_reported_there(findings):
    (found,) = findings(looping("In: !FindInMap [M, a, Lands]", "", "Mappings: {M: {a: {Lands: [se, no]}}}"))
    assert found.path == ("Mappings", "M", "a", "Lands", 1)


@pytest.mark.parametrize(
    ("items", "body"),
    [
        ("{a: {Retain: yes}}", KEPT),
        ("{a: {Live: on}}", "Metadata: {A: !If [!Equals [!Ref Each.Live, true], Keep, Production]}"),
        ("{a: {Fifo: yes}}", "Properties: {FifoTopic: !Ref Each.Fifo}"),
        ("{a: {Share: 0.50}}", "Metadata: {Share: !Ref Each.Share}"),
        ("{a: {Day: 07}}", "Metadata: {Day: '${Each.Day | pad 2}'}"),
        ("{a: {Unused: 012}}", ""),
        ("[True, False]", ""),
        ("{a: {Live: True}}", "Properties: {DisplayName: !Ref Each.Live}"),
    ],
)
def test_a_value_that_keeps_its_meaning_passes(findings, items, body):
    assert findings(looping(f"In: {items}", body)) == []
