"""`doctor` against the deployed macro, and against macros that misbehave."""

import json
import re
import signal
import subprocess
import threading

import pytest
from moto.core.exceptions import ServiceException
from moto.ssm.models import SimpleSystemManagerBackend

from count_macro import expand, handler
from count_macro.commands.doctor.examination import read_probes
from count_macro.version import VERSION
from tests.support.command_line import COMMAND, run
from tests.support.emulator.sam import deploy_release
from tests.support.emulator.transforms import TransformError, Transforms


@pytest.fixture(autouse=True)
def nothing_is_left(emulator):
    yield
    stacks = emulator.client("cloudformation").list_stacks()["StackSummaries"]
    made = [stack for stack in stacks if stack["StackName"].startswith("count-macro-doctor-")]
    assert {stack["StackStatus"] for stack in made} == {"DELETE_COMPLETE"}


def diagnose(emulator, macro, *options):
    """The exit code, the diagnosis, and the checks that are not ok."""
    with emulator.macro("Theirs", macro):
        result = run("doctor", "--macro-name", "Theirs", "--format", "json", *options, env=emulator.env)
    data = json.loads(result.stdout)
    return result.returncode, data, [check for check in data["checks"] if check["status"] != "ok"]


def healthy(event):
    return handler.handler(event, None)


def test_a_healthy_macro(deployed_macro):
    topics = deployed_macro.client("sns").list_topics()["Topics"]
    result = run("doctor", env=deployed_macro.env)
    assert (result.returncode, result.stderr) == (0, "")
    *checks, verdict = result.stdout.splitlines()
    assert [check.partition(":")[0] for check in checks] == ["ok"] * (len(read_probes()) + 1)
    assert f"ok: the version, {VERSION}" in checks
    assert verdict == "CountMacro works in account 123456789012, us-east-1."
    assert deployed_macro.client("sns").list_topics()["Topics"] == topics


def test_a_macro_that_is_not_deployed(deployed_macro):
    result = run("doctor", "--region", "eu-west-1", env=deployed_macro.env)
    assert result.returncode == 1
    assert "CountMacro is not deployed in account 123456789012, eu-west-1" in result.stdout


def denied(event):
    raise TransformError("User: arn:aws:iam::123456789012:user/a is not authorized to perform: lambda:InvokeFunction")


def throttled(event):
    raise TransformError("Rate exceeded")


def one_copy_short(event):
    values = event["templateParameterValues"] | {"Size": "1"}
    fragment = expand(event["fragment"], values, region=event["region"], account_id=event["accountId"])
    return {"requestId": event["requestId"], "status": "success", "fragment": fragment}


def refusing(event):
    return {"requestId": event["requestId"], "status": "failure", "errorMessage": "Access denied by this macro"}


@pytest.mark.parametrize(
    ("macro", "status", "detail"),
    [
        (denied, "not allowed", "lambda:InvokeFunction"),
        (one_copy_short, "different", "Resources.Topic2"),
        (refusing, "different", "by this macro"),
        (lambda event: None, "different", "malformed"),
        (throttled, "failed", "Rate exceeded"),
    ],
)
def test_faults_are_told_apart(emulator, macro, status, detail):
    code, data, _ = diagnose(emulator, macro)
    assert (code, data["status"]) == (1, status)
    assert detail in data["checks"][0]["detail"]


@pytest.mark.parametrize(("commit", "region"), [("f708536", "af-south-1"), ("1cb5635", "me-south-1")])
def test_a_release_that_cannot_tell_its_version_is_different(emulator, tmp_path, commit, region):
    deploy_release(commit, tmp_path, emulator.env, "--region", region)
    result = run("doctor", "--region", region, env=emulator.env)
    assert result.returncode == 1
    assert "different: the version\n    The deployed macro is too old to tell its version" in result.stdout
    assert "differs from this installation" in result.stdout.splitlines()[-1]


def test_another_version_is_different_though_it_expands_alike(emulator, monkeypatch):
    monkeypatch.setattr(handler, "VERSION", "9.1.0")
    code, data, [check] = diagnose(emulator, healthy)
    assert (code, data["status"], data["version"]) == (1, "different", "9.1.0")
    assert f"is 9.1.0, and this command is {VERSION}" in check["detail"]


def test_a_form_that_cloudformation_refuses_hides_no_other_and_gets_advice(emulator):
    def strict_about_sub(event):
        if re.search(r'"Fn::Sub": "[^"]*\$\{[\w:.]*[^\w:.}]', json.dumps(event["fragment"])):
            raise TransformError("Template error: variable names in Fn::Sub syntax must contain only alphanumeric")
        return healthy(event)

    code, data, checks = diagnose(emulator, strict_about_sub)
    assert (code, data["status"], len(checks)) == (1, "failed", 3)
    assert all("in Fn::Sub" in check["name"] and "variable map" in check["fix"] for check in checks)


def test_a_pin_that_refuses_its_own_values_is_found_when_the_result_is_used_again(emulator, monkeypatch):
    def check_pins(transforms, template, parameters):
        if "Size" in parameters and "Rules" in template and not calls:
            raise TransformError("Parameter validation failed")
        calls.clear()

    def noting(event):
        calls.append(event)
        return healthy(event)

    calls = []
    monkeypatch.setattr(Transforms, "_check_pins", check_pins)
    code, _, [check] = diagnose(emulator, noting)
    assert (code, check["name"], check["status"]) == (1, "the pin on a Number", "failed")
    assert "PinParameters=false" in check["fix"]


def test_a_pin_that_is_turned_off_is_no_fault(emulator, monkeypatch):
    monkeypatch.setenv("PIN_PARAMETERS", "false")
    code, data, [check] = diagnose(emulator, healthy)
    assert (code, data["status"], check["status"]) == (0, "ok", "off")


@pytest.mark.filterwarnings("ignore:.*does not match an error shape")
def test_an_error_of_aws_on_one_probe_hides_no_other(emulator):
    def throttling(event):
        if "Mappings" in event["fragment"]:
            raise ServiceException("Throttling", "Rate exceeded")
        return healthy(event)

    code, data, [check] = diagnose(emulator, throttling)
    assert (code, data["status"], check["name"]) == (1, "not checked", "Fn::FindInMap with one argument")


def test_a_probe_that_could_not_run_is_no_part_of_works(emulator, monkeypatch):
    monkeypatch.setattr(SimpleSystemManagerBackend, "get_parameter", lambda *_: None)
    code, data, [check] = diagnose(emulator, healthy)
    assert (code, data["status"], check["name"]) == (1, "not checked", "an SSM-typed parameter")
    assert "works" not in data["message"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_while_the_stack_is_being_made_still_cleans_up(emulator, number):
    called, signalled = threading.Event(), threading.Event()

    def slow(event):
        called.set()
        signalled.wait(60)
        return one_copy_short(event)

    arguments = [COMMAND, "doctor", "--macro-name", "Slow"]
    with emulator.macro("Slow", slow), subprocess.Popen(arguments, env=emulator.env, stderr=subprocess.PIPE) as process:
        assert called.wait(60)
        process.send_signal(number)
        signalled.set()
        assert process.communicate(timeout=60)[1].strip() == b"Aborted!"
    assert process.returncode == 1
