"""What `count_macro.expand` does beyond the handler."""

import pickle
import re
from collections import OrderedDict
from enum import Enum
from pathlib import Path
from types import MappingProxyType

import pytest
from botocore.loaders import Loader

from count_macro import ExpansionError, Limits, expand
from tests.support.cases import load
from tests.support.mutation import EVENTS


def queues(source, **sections):
    return {**sections, "Resources": {"Q": {"Type": "AWS::SQS::Queue", "ForEach": source}}}


@pytest.mark.parametrize(
    ("transform", "left"),
    [("CountMacro", None), (["CountMacro"], None), (["CountMacro", "Other"], ["Other"]), ("Other", "Other")],
)
def test_only_the_macro_leaves_transform(transform, left):
    assert expand(queues(["a"], Transform=transform)).get("Transform") == left


@pytest.mark.parametrize(("given", "names"), [(None, ["QD"]), ({"L": "a, b"}, ["QA", "QB"]), ({"L": ["c"]}, ["QC"])])
def test_a_parameter_is_text_a_list_or_its_default(given, names):
    template = queues({"Ref": "L"}, Parameters={"L": {"Type": "CommaDelimitedList", "Default": "d"}})
    assert list(expand(template, given)["Resources"]) == names


@pytest.mark.parametrize("name", ["AWS::Region", "AWS::AccountId", "AWS::Partition", "L"])
def test_a_value_that_a_loop_needs_is_never_invented(name):
    with pytest.raises(ExpansionError, match=name) as caught:
        expand(queues({"Ref": name}, Parameters={"L": {"Type": "String"}}))
    assert not re.search(r" --?[a-z]", str(caught.value)), "the library has no command-line options"


def test_partitions_and_suffixes_are_those_of_botocore():
    template = queues({"In": ["a"], "Let": {"Facts": "${AWS::Partition} ${AWS::URLSuffix}"}})
    template["Resources"]["Q"]["Properties"] = {"V": {"Ref": "Facts"}}
    for partition in Loader().load_data("partitions")["partitions"]:
        for region in (name for name in partition["regions"] if not name.endswith("global")):
            facts = expand(template, region=region)["Resources"]["QA"]["Properties"]["V"]
            assert facts == f"{partition['id']} {partition['outputs']['dnsSuffix']}"


def test_one_error_holds_every_diagnostic_as_data():
    with pytest.raises(ExpansionError) as caught:
        expand({"Resources": {name: {"Type": "T", "Count": -1} for name in "AB"}})
    diagnostics = pickle.loads(pickle.dumps(caught.value)).diagnostics
    assert [diagnostic.path for diagnostic in diagnostics] == [("Resources", "A", "Count"), ("Resources", "B", "Count")]
    assert str(caught.value).splitlines()[0] == f"Resources.A.Count: {diagnostics[0].cause} {diagnostics[0].fix}"


def snippet_over(declaration, handed):
    transform = {"Name": "CountMacro", "Parameters": handed}
    properties = {"Fn::Transform": transform, "V": {"ForEach": {"Ref": "N"}, "Yield": {"Ref": "Each"}}}
    return {"Parameters": {"N": declaration}, "Resources": {"Q": {"Type": "T", "Properties": properties}}}


def test_snippets_are_expanded_as_the_deployed_macro_would():
    template = snippet_over({"Type": "List<Number>"}, {"N": {"Ref": "N"}})
    assert expand(template, {"N": 2})["Resources"]["Q"]["Properties"] == {"V": ["2"]}


@pytest.mark.parametrize(
    ("declaration", "handed", "cause"),
    [
        ({"Type": "Number"}, {"N": {"Ref": "N"}}, "could be a count"),
        ({"Type": "String"}, {}, "handed over"),
        ({"Type": "String", "NoEcho": True}, {"N": {"Ref": "N"}}, "NoEcho"),
    ],
)
def test_a_snippet_is_refused_what_may_be_a_count_or_a_secret(declaration, handed, cause):
    with pytest.raises(ExpansionError, match=cause):
        expand(snippet_over(declaration, handed), {"N": 2})


def test_sam_may_not_be_listed_before_the_macro():
    template = {"Transform": ["AWS::Serverless-2016-10-31", "CountMacro"], "Resources": {"Q": {"Type": "T"}}}
    with pytest.raises(ExpansionError, match=r"^Transform: .* \[CountMacro, AWS::Serverless-2016-10-31\]"):
        expand(template)


class Text(str):
    pass


class Items(list):
    pass


def subclassed(node):
    """As the readers of cfn-lint and ruamel.yaml give it."""
    if isinstance(node, dict):
        return OrderedDict((subclassed(key), subclassed(value)) for key, value in node.items())
    if isinstance(node, list):
        return Items(map(subclassed, node))
    return Text(node) if isinstance(node, str) else node


def outcome(template, values):
    try:
        return repr(expand(template, values, region="us-east-1"))
    except ExpansionError as error:
        return str(error)


def test_subclasses_give_the_result_of_plain_types():
    for event in EVENTS:
        given = event["fragment"], event["templateParameterValues"]
        assert outcome(*map(subclassed, given)) == outcome(*given)


def test_any_mapping_tuple_and_enum_is_read_as_its_value():
    class Stage(str, Enum):  # noqa: UP042 (the `str` of this kind is not its value)
        LIVE = "live"

    assert list(expand(MappingProxyType(queues((Stage.LIVE, "lab"))))["Resources"]) == ["QLive", "QLab"]


def test_a_result_shares_what_stays_the_same_with_the_input():
    template = queues(["a"], Mappings={"M": {"a": {"b": ["c"]}}})
    assert expand(template)["Mappings"] is template["Mappings"]


@pytest.mark.parametrize(
    ("text", "limit"),
    [("[" * 21 + "]" * 21, "nesting is deeper than the limit of 20"), (f'"{"x" * 999}"', "1,000 bytes")],
)
def test_json_text_is_bound_by_the_limits_of_a_template(text, limit):
    template = queues({"Ref": "Text | json"}, Parameters={"Text": {"Type": "String"}})
    with pytest.raises(ExpansionError, match=f"{limit} \\(from parameter Text\\)"):
        expand(template, {"Text": text}, limits=Limits(depth=20, template_bytes=1000))


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (Path(__file__).parents[2] / page).read_text("utf-8"), re.DOTALL)


def test_the_examples_in_the_library_page_run():
    blocks = code_blocks("docs/library.md", "python")
    assert blocks
    for block in blocks:
        exec(block, {})


def test_the_readme_shows_the_real_result():
    result = expand(load(code_blocks("README.md", "yaml")[0]))
    assert list(result["Resources"]) == ["Web1", "Web2", "Address1", "Address2"]
    assert result["Resources"]["Address2"]["Properties"] == {"InstanceId": {"Ref": "Web2"}}
    assert result["Outputs"]["Ids"]["Value"] == {"Fn::Join": [",", [{"Ref": "Web1"}, {"Ref": "Web2"}]]}
