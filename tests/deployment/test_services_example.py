"""The example whose records lie in a data file, from `plan` in a repository to `sam deploy`."""

import json
import shutil

import pytest

from tests.support.command_line import invoke
from tests.support.emulator.sam import ROOT
from tests.support.repository import commit

SERVICES = ["Accounts", "Emails", "Orders", "Payments", "Reports", "Search"]
ANOTHER = "invoices:\n  Table: true\n"


def add_a_service(folder):
    with (folder / "services.yaml").open("a") as stream:
        stream.write(ANOTHER)


def test_both_stages_pass_check():
    result = invoke("check", ROOT / "examples/services")
    assert (result.exit_code, result.stderr) == (0, "") and "0 errors, 0 warnings" in result.stdout


def test_a_new_record_plans_as_additions_alone(tmp_path):
    folder = shutil.copytree(ROOT / "examples/services", tmp_path / "services")
    commit(folder, {})
    add_a_service(folder)
    result = invoke("plan", folder / "template.yaml", "--from", "git:HEAD", "--format", "json")
    assert result.exit_code == 0, result.output
    changes = {each["name"]: each["action"] for each in json.loads(result.stdout)["resources"]}
    assert set(changes.values()) == {"added"} and all("Invoices" in name for name in changes)
    assert {kind + "Invoices" for kind in ("Queue", "Table", "Worker", "Alarm")} <= changes.keys()


@pytest.mark.filterwarnings("ignore:Tried to parse AWS..CloudWatch..Alarm")
def test_sam_deploys_it_and_then_one_more_service(example, emulator):
    stack = example("template", "services-prod")
    stack.sam.folder /= "services"
    stack.sam.run("deploy", "--config-env", "prod")
    before = stack.ids()
    assert {kind + name for kind in ("Queue", "Worker") for name in SERVICES} <= before.keys()
    processed = stack.processed()["Resources"]  # moto makes no alarm from a template.
    assert [processed[f"Alarm{name}"]["Properties"]["Threshold"] for name in SERVICES] == [300, 300, 60, 60, 3600, 300]
    assert sorted(stack.ids("Table")) == ["TableAccounts", "TableOrders", "TablePayments"]

    def worker(name):
        return emulator.client("lambda").get_function_configuration(FunctionName=before[f"Worker{name}"])

    assert [worker(name)["MemorySize"] for name in ("Orders", "Search", "Emails")] == [1024, 1024, 256]
    expected = {"STAGE": "prod", "LOG_LEVEL": "info", "PROVIDER": "live", "TABLE": before["TablePayments"]}
    assert worker("Payments")["Environment"]["Variables"] == expected
    assert "TABLE" not in worker("Emails")["Environment"]["Variables"]

    add_a_service(stack.sam.folder)
    plan = stack.sam.count_macro("plan", stack.template, "--stack", stack.name, "--config-env", "prod")
    assert "invoices" in plan and "0 changed, 0 replaced, 0 removed" in plan
    stack.sam.run("deploy", "--config-env", "prod")
    assert before.items() < stack.ids().items() and "TableInvoices" in stack.ids()


def test_records_in_s3_are_read_by_a_command_that_talks_to_aws(example, emulator):
    stack = example("services/template")
    folder, s3 = stack.sam.folder / "services", emulator.client("s3")
    s3.create_bucket(Bucket="records")
    s3.put_object(Bucket="records", Key="a b+c.yaml", Body=ANOTHER)
    template = folder / "template.yaml"
    template.write_text(template.read_text().replace("Location: services.yaml", "Location: 's3://records/a b+c.yaml'"))
    assert "is not read" in stack.sam.count_macro("expand", template, status=1)
    assert "QueueInvoices:" in stack.sam.count_macro("expand", template, "--resolve-ssm")
