"""A report is short: grouped by item and by change, and with what stages share said once."""

import json
import pickle
from dataclasses import replace

import pytest

from count_macro.commands.plan.report.data import as_data
from count_macro.commands.plan.report.markdown import as_markdown
from count_macro.commands.plan.report.model import Report, Unplanned
from count_macro.commands.plan.report.text import as_lines
from count_macro.commands.plan.request import Request
from count_macro.commands.plan.run import plan_update
from count_macro.inputs.loader import Inputs
from tests.support.command_line import invoke, write
from tests.support.markdown import Page
from tests.support.repository import commit

TENANTS = [f"t{number}" for number in range(30)]
STAGES = ("dev", "test", "prod")
TEMPLATE = """\
Transform: CountMacro
Parameters: {Stage: {Type: String, Default: dev}}
Conditions: {IsProd: !Equals [!Ref Stage, prod], IsDev: !Equals [!Ref Stage, dev]}
Resources:
  Table: {Type: AWS::DynamoDB::Table, ForEach: [%s]}
  Files: {Type: AWS::S3::Bucket, ForEach: {Like: Table}, DeletionPolicy: Retain}
  Queue: {Type: AWS::SQS::Queue, ForEach: {Like: Table}, Properties: {DelaySeconds: 5}}
  Topic: {Type: AWS::SNS::Topic, ForEach: {Like: Table}, Properties: {DisplayName: "a-${Each}"}}
  Pager: {Type: AWS::SNS::Topic, ForEach: {Like: Table}, Condition: IsProd}
  Debug: {Type: AWS::SNS::Topic, ForEach: {Like: Table}, Condition: IsDev}
  Policy: {Type: AWS::SQS::QueuePolicy, Properties: {Queues: !Ref Queue(*)}}
Outputs:
  Url: {ForEach: {Like: Table}, Value: !Ref Queue}
"""


def template(tenants):
    return TEMPLATE % ", ".join(tenants)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = "".join(f'[{stage}.deploy.parameters]\nparameter_overrides = "Stage={stage}"\n' for stage in STAGES)
    commit(tmp_path, {"t.yaml": template(TENANTS), "samconfig.toml": f"version = 0.1\n{config}"})


def text(*options):
    return invoke("plan", "t.yaml", "--from", "git:HEAD", *options).stdout


def all_stages(**more):
    plans = [plan_update(Request("t.yaml", Inputs(config_env=stage), old="git:HEAD")) for stage in STAGES]
    return Report([pickle.loads(pickle.dumps(plan)) for plan in plans], is_project=True, **more)


def lines(report):
    return [line.text for line in as_lines(report)]


def test_an_item_that_arrives_is_one_row(tmp_path):
    write(tmp_path, "t.yaml", template([*TENANTS, "acme"]))
    assert text().startswith("  + acme (5 resources): added\n      TableAcme, FilesAcme, QueueAcme,")


def test_one_edit_to_many_copies_is_one_row_unless_verbose(tmp_path):
    write(tmp_path, "t.yaml", template(TENANTS).replace("Seconds: 5", "Seconds: 3").replace('"a-', '"b-'))
    report = text()
    assert '  ~ Queue, 30 copies (AWS::SQS::Queue, holds data): changed\n      DelaySeconds: "5" -> "3"\n' in report
    assert 'DisplayName: "a-t0" -> "b-t0"\n      that is for TopicT0, and --verbose shows the others' in report
    assert len(report.splitlines()) < 12
    assert text("--verbose").count("): changed") == json.loads(text("--format", "json"))["total"]["changed"] == 60


def test_every_loss_is_named_however_it_is_grouped(tmp_path):
    write(tmp_path, "t.yaml", template(TENANTS[5:]).replace("DelaySeconds: 5", "FifoQueue: true"))
    lost = {row["name"] for row in json.loads(text("--format", "json"))["resources"] if row["loss"]}
    assert len(lost) == 50
    assert lost <= set(text().replace(",", " ").replace(":", " ").split())
    assert lost <= set(Page(text("--format", "markdown")).code)


@pytest.mark.parametrize("tenants", [[*TENANTS, "acme"], TENANTS[:-1]])
def test_one_tenant_in_three_stages_that_all_differ_takes_at_most_25_lines(tmp_path, tenants):
    write(tmp_path, "t.yaml", template(tenants))
    report = all_stages()
    assert len(lines(report)) <= 25, "\n".join(lines(report))
    assert report.fails == (len(tenants) < 30)
    assert [stack["env"] for stack in as_data(report)["stacks"]] == list(STAGES)


def test_a_stack_with_no_change_takes_one_line():
    assert lines(all_stages())[:3] == [f"t.yaml ({stage}): no changes." for stage in STAGES]


def test_an_approval_is_needless_only_if_no_stage_uses_it(tmp_path):
    write(tmp_path, "t.yaml", template(TENANTS).replace("  Pager:", "  #"))
    entry = '[[approved]]\nresource = "%s"\nreason = "Quiet"\n'
    write(tmp_path, "count-macro.toml", entry % "PagerT1" + entry % "Nobody")
    assert [finding.cause[:22] for finding in all_stages().findings] == ["The approval of Nobody"]


def test_a_fault_in_one_template_is_on_the_page_and_hides_no_other_result(tmp_path):
    write(tmp_path, "t.yaml", template(TENANTS[:-1]))
    report = all_stages(unplanned=[Unplanned("b.yaml", "dev", (), "No such <b>stack</b>.")], abandoned=["c.yaml"])
    page = as_markdown(report)
    assert page.startswith("### Stop: 1 stack cannot be planned; 14 resources would be")
    assert {"b.yaml", "c.yaml", "TableT29", "<b>stack</b>"} <= set(Page(page).code)


def test_a_hint_for_a_long_table_shows_only_the_lines_to_add(tmp_path):
    def looped(first, form):
        items = ", ".join([first, *TENANTS])
        return f"Transform: CountMacro\nResources:\n  Queue: {{Type: AWS::SQS::Queue, ForEach: {form % items}}}"

    for form in ("{In: [%s], Keep: {t1: Legacy}}", "[%s]"):
        commit(tmp_path, {"t.yaml": looped("acme", form), "samconfig.toml": ""})
        write(tmp_path, "t.yaml", looped("initech", form))
        report = text()
        assert ("initech: QueueAcme" in report, "t1" in report, len(report.splitlines()) < 25) == (True, False, True)


def test_a_page_for_many_stacks_with_many_losses_still_fits_a_comment(tmp_path):
    commit(tmp_path, {"t.yaml": template([f"{name}{'x' * 100}" for name in TENANTS])})
    write(tmp_path, "t.yaml", template(["acme"]))
    plan = plan_update(Request("t.yaml", Inputs(config_env="dev"), old="git:HEAD"))
    plans = [replace(plan, template=f"{'folder/' * 20}{n}.yaml", assumptions=[f"{n} " * 300]) for n in range(100)]
    unplanned = [Unplanned(f"{n}.yaml", "dev", (), "No. " * 200) for n in range(50)]
    page = as_markdown(Report(plans, unplanned, [f"gone{n}.yaml" for n in range(200)], is_project=True))
    assert len(page.encode()) <= 64_000
    assert "15000 resources would be" in page.splitlines()[0]
    assert Page(page).rows[1][0] == "removed"
