"""`count-macro sam` as a process: streams, signals, the exit code and watching."""

import os
import pty
import signal
import subprocess
import time

import pytest

from tests.support.command_line import COMMAND, run

COUNTS_SIGNALS = """
    import signal, time
    seen = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: seen.append(number))
    time.sleep(0.3)
    print("ready", flush=True)
    while not seen:
        time.sleep(0.05)
    time.sleep(0.5)
    sys.exit(sum(seen))
"""


def start(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([COMMAND, "sam", *arguments], text=True, start_new_session=True, **pipes)


def eventually(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_streams_and_the_exit_code_are_sams(topics):
    topics.sam_does("print(input().upper()); print('note', file=sys.stderr); sys.exit(7)")
    done = run("sam", "local", "invoke", "--event", "-", input="event\n")
    assert (done.returncode, done.stdout, done.stderr) == (7, "EVENT\n", "note\n")


def test_a_sam_that_a_signal_ends_gives_the_code_that_a_shell_would(topics):
    topics.sam_does("os.kill(os.getpid(), 9)")
    topics.run("validate", code=137)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_reaches_sam(topics, number):
    topics.sam_does(COUNTS_SIGNALS)
    with start("validate") as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(number)
        assert process.wait(30) == number


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_ctrl_c_on_a_terminal_reaches_sam_once(topics):
    topics.sam_does(COUNTS_SIGNALS)
    child, terminal = pty.fork()
    if not child:
        os.execv(COMMAND, [COMMAND, "sam", "validate"])
    assert b"ready" in os.read(terminal, 100)
    os.write(terminal, b"\x03")
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == signal.SIGINT
    os.close(terminal)


def test_watch_expands_again_and_keeps_the_last_good_result(topics):
    topics.sam_does("print(arguments[2], flush=True); input()")
    source = topics.folder / "template.yaml"
    good = source.read_text()
    with start("sync", "--watch") as process:
        result = topics.folder / process.stdout.readline().strip()
        source.write_text(good.replace("Default: 2", "Default: 3"))
        eventually(lambda: "Topic3" in result.read_text())

        source.write_text(good + "  Child: {Type: AWS::SNS::Topic, Count: !Ref Sise}\n")
        assert any("Sise" in line for line in process.stderr)
        assert any("The last good result stays" in line for line in process.stderr)
        assert "Topic3" in result.read_text()

        source.write_text(good + "  Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: new.yaml}}\n")
        assert any("There is no file new.yaml" in line for line in process.stderr)
        topics.write("new.yaml", good.replace("Topic:", "Inner:", 1))
        eventually(lambda: any("Inner2" in path.read_text() for path in result.parent.glob("*.Child.yaml")))
        process.communicate("\n", timeout=30)
    assert process.returncode == 0
