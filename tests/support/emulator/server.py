"""moto on loopback, in this process, as tests see it."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import boto3
import pytest
from moto.server import ThreadedMotoServer

from tests.support.emulator import patches
from tests.support.emulator.transforms import Macro


class Emulator:
    account_id = "123456789012"
    region = "us-east-1"

    def __init__(self, endpoint: str) -> None:
        self.endpoint = endpoint
        self.env = {**os.environ, "AWS_ENDPOINT_URL": endpoint, "AWS_DEFAULT_REGION": self.region}
        self.logs = Macro.logs  # What a macro's function wrote, one text per invocation.
        self._session = boto3.Session()

    def client(self, service: str, region: str | None = None) -> Any:
        return self._session.client(service, endpoint_url=self.endpoint, region_name=region or self.region)

    @contextmanager
    def macro(self, name: str, function: Callable[[dict], Any]) -> Iterator[None]:
        """Registers a function from event to reply. It may raise TransformError to choose the StatusReason."""
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(Macro.registered, (self.region, name), function)
            yield


@contextmanager
def running() -> Iterator[Emulator]:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with pytest.MonkeyPatch.context() as patch:
        patches.install(patch)
        server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
        server.start()
        try:
            yield Emulator(f"http://127.0.0.1:{server.get_host_and_port()[1]}")
        finally:
            server.stop()
