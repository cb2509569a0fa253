"""The way from a value of the result, or from an error, back to the record that it came from."""

import pytest
import yaml

from count_macro import ExpansionError, expand
from count_macro.engine.expansion import apply_macros
from tests.support.cases import load
from tests.support.mutation import EVENTS

ROWS = ("Metadata", "CountMacro", "Loops", "Jobs", "In")


def template(value, mail, **options):
    jobs = {"In": {"mail": mail, "scan": {"Delay": 5, "Over": {"Size": 7}}}, "Defaults": {"Tier": "a"}, **options}
    queue = {"Type": "T", "ForEach": {"Like": "Jobs"}, "Properties": {"V": load(value)}}
    shared = {"Let": {"Base": {"Size": 1}}, "Loops": {"Jobs": jobs}}
    return {"Metadata": {"CountMacro": shared}, "Resources": {"Queue": queue}}


@pytest.mark.parametrize(
    ("value", "field"),
    [
        ("!Ref Each.Delay", ("Delay",)),
        ("after-${Each.Delay | pad 2}", ("Delay",)),
        ("!Sub ${Each.Delay + 1}", ("Delay",)),
        ("!Ref Seconds", ("Delay",)),
        ("!Ref Config.Size", ("Over", "Size")),
        ("!Ref Each | get 'Delay'", ("Delay",)),
        ("!Ref Each | merge Each.Over | get 'Size' | default 0", ("Over", "Size")),
        ("!If [true, !Ref Each.Delay, 0]", ("Delay",)),
        ("!If [!Ref Each.Delay > 0, written, 0]", None),
        ("!Ref Each.Tier", None),
        ("!Ref Each::Number", None),
    ],
)
def test_a_value_leads_to_its_field(value, field):
    lets = {"Seconds": {"Ref": "Each.Delay * 60"}, "Config": {"Ref": "Base | merge Each.Over"}}
    expansion = apply_macros(template(value, {"Delay": 1, "Over": {}}, Let=lets), {}, trace=True)
    found = expansion.record_path(("Resources", "QueueScan", "Properties", "V"))
    assert found == ((*ROWS, "scan", *field) if field else None)


def test_a_member_of_a_list_leads_to_its_place_in_the_field():
    source = template("[first, !Ref Each.Ports | default 0]", {"Ports": [80, 443]})
    found = apply_macros(source, {}, trace=True).record_path(("Resources", "QueueMail", "Properties", "V", 2))
    assert found == (*ROWS, "mail", "Ports", 1)


@pytest.mark.parametrize(
    ("value", "mail", "row"),
    [
        ("!Ref Each.Delay", {}, (*ROWS, "mail")),
        ("!Ref Each.Delay", None, (*ROWS, "mail")),
        ("!Ref Each.Over.Size", {"Over": {}}, (*ROWS, "mail", "Over")),
        ("!Ref Each.Over.Sise", {"Over": {}}, ()),
        ("!Ref Each.Delay * 2", {"Delay": "soon"}, (*ROWS, "mail", "Delay")),
        ("!Ref Each.Dealy", {"Delay": 1}, ()),
        ("!Ref Each.Delay | lower", {"Delay": [1]}, (*ROWS, "mail", "Delay")),
        ("after-${Each.Delay}", {"Delay": {"Min": 1}}, (*ROWS, "mail", "Delay")),
        ("!Ref Each.Delay | host 1", {"Delay": "10.0.0/33"}, (*ROWS, "mail", "Delay")),
        ("!Ref Queue(Each.Delay)", {"Delay": "post"}, (*ROWS, "mail", "Delay")),
        ("after-${Each.Over}", {"Over": {}}, ()),
        ("!Ref Each.Delay | pad Each.Tier", {"Delay": 1}, ()),
    ],
)
def test_an_error_names_the_row_only_if_the_record_is_at_fault(value, mail, row):
    with pytest.raises(ExpansionError) as caught:
        expand(template(value, mail))
    assert [fault.row for fault in caught.value.diagnostics] == [row]


def test_tracing_changes_no_result():
    def outcome(event, trace):
        try:
            result = apply_macros(event["fragment"], event["templateParameterValues"], trace=trace).template
        except ExpansionError as error:
            return str(error)
        return yaml.safe_dump(result)  # It refuses any type but Python's own.

    for event in EVENTS:
        assert outcome(event, True) == outcome(event, False)
