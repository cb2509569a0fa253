"""Fixtures for every test: an environment that cannot reach AWS, and an emulator that can run macros."""

import json
import os
import socket
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from tests.support.emulator.server import Emulator

# `make quick` leaves out a test that is marked slow, uses one of these fixtures, or has one of these texts in its ID.
SLOW_FIXTURES = {"emulator", "cli"}
SLOW_NAMES = (
    "tests/batch/",
    "tests/deployment/",
    "tests/project/",
    "tests/robustness/",
    "tests/language/test_docs.py",
    "tests/language/test_expressions.py",
    "tests/language/test_fn_foreach.py",
    "tests/language/test_snippets.py",
    "tests/commands/test_folders.py",
    "tests/commands/test_probes.py",
    "tests/commands/sam/",
    "tests/commands/check/test_lint_script.py",
    "tests/commands/plan/test_command.py",
    "tests/commands/plan/test_everyday.py",
    "tests/commands/plan/test_formats.py",
    "tests/commands/plan/test_hints.py",
    "tests/commands/plan/test_live.py",
    "tests/commands/plan/test_sam.py",
    "properties.py::",
    "::test_any_",
)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "slow: starts processes or the emulator, or tries many inputs")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Function]) -> None:
    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames) or any(name in item.nodeid for name in SLOW_NAMES):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def safe_environment(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """Hides the developer's AWS settings. No region is set, and a stray AWS call is refused on loopback."""
    folder = tmp_path_factory.mktemp("settings")
    # The SAM CLI's update check has no switch but this file.
    (folder / "metadata.json").write_text(json.dumps({"telemetryEnabled": False, "lastVersionCheck": 10**11}))
    with pytest.MonkeyPatch.context() as patch, socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        for name in list(os.environ):
            if name.startswith(("AWS_", "SAM_", "POWERTOOLS_")):
                patch.delenv(name)
        for name, value in {
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_CONFIG_FILE": str(folder / "config"),
            "AWS_SHARED_CREDENTIALS_FILE": str(folder / "credentials"),
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{closed_port.getsockname()[1]}",
            "AWS_MAX_ATTEMPTS": "1",
            "SAM_CLI_TELEMETRY": "0",
            "SAM_CLI_POLL_DELAY": "0.1",
            "__SAM_CLI_APP_DIR": str(folder),
            "no_proxy": ",".join(filter(None, ["127.0.0.1", os.environ.get("no_proxy") or os.environ.get("NO_PROXY")])),
        }.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="session")
def emulator(safe_environment: None) -> Iterator["Emulator"]:
    """moto on loopback, with transforms. Each of pytest's processes has its own, on a free port.

    The tests of one process share it in any order, so give each stack a name of its own.
    """
    from tests.support.emulator.server import running  # moto takes seconds to import, and most tests do without it.

    with running() as server:
        yield server


@pytest.fixture(scope="session")
def deployed_macro(emulator: "Emulator", tmp_path_factory: pytest.TempPathFactory) -> "Emulator":
    """The emulator, after `count-macro install` has deployed the stack `count-macro` to its default region."""
    from tests.support.emulator.sam import Sam

    Sam(tmp_path_factory.mktemp("empty"), emulator.env).count_macro("install")
    return emulator
