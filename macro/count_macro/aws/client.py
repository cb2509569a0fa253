"""The one door to AWS. boto3 is imported only when it is needed."""

import json
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any
from urllib.parse import parse_qs, unquote, unquote_plus, urlsplit

from ..core.parameters import URL_SUFFIXES
from ..documents.document import Document
from ..documents.files import MOST_BYTES, decode
from ..documents.reader import parse_template
from ..reporting.findings import Failure

_BAD_CREDENTIALS = ("ExpiredToken", "InvalidClientTokenId", "UnrecognizedClient", "SignatureDoesNotMatch")
UNUSABLE = "Unusable"  # The code of an error that is raised here, for a URL or a value that no try can mend.
_REFUSALS = ("AccessDenied", "AllAccessDisabled", "NoSuch", "InvalidBucketName", "Parameter", "Validation")
_THROTTLED = ("Throttl", "RequestLimitExceeded", "TooManyRequests", "SlowDown")
_PAUSES = (1, 2, 4, 8, 15, 30)  # In seconds. botocore's own tries are over in about one.
_S3_HOST = re.compile(rf"(?:(.+)\.)?s3(?:[.-][a-z0-9.-]+)?\.(?:{'|'.join(map(re.escape, URL_SUFFIXES))})")


class AwsError(Failure):
    """One line on why a call failed. `code` is AWS's error code, if AWS answered."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(" ".join(message.split()))
        self.code = code


class AwsRefusal(AwsError):
    """What was asked for is missing or forbidden. Any other failure may pass, and so tells nothing."""


class Aws:
    """The credentials, the region and the clients of one command."""

    def __init__(self, profile: str | None = None, region: str | None = None, *, reads_aws_region: bool = True) -> None:
        """The SAM CLI, unlike the AWS CLI, never reads the variable AWS_REGION."""
        self._profile = profile
        if reads_aws_region:
            region = region or os.environ.get("AWS_REGION")
        self._region = region or os.environ.get("AWS_DEFAULT_REGION") or None
        self._clients: dict[str, Any] = {}

    @property
    def region(self) -> str | None:
        """From the option, the environment or the profile, in that order."""
        if self._region:
            return self._region
        with _explained("read the AWS configuration"):
            return self._session.region_name or None

    def account_id(self) -> str:
        return str(self._identity["Account"])

    def ssm_value(self, name: str) -> str:
        try:
            parameter = self.call("ssm", "get_parameter", Name=name)["Parameter"]
        except AwsError as error:
            if error.code in ("ParameterNotFound", "ParameterVersionNotFound"):
                cause = f"There is no SSM parameter {name} in {self.region}."
                raise AwsRefusal(f"{cause} Check the name, --region and --profile.", error.code) from None
            raise
        if parameter["Type"] == "SecureString":
            cause = f"The SSM parameter {name} is a SecureString, which a template's parameter cannot read."
            raise AwsRefusal(cause, UNUSABLE)
        return str(parameter["Value"])

    def invoke(self, function: str, payload: str) -> Any:
        """A Lambda function's reply, read as JSON."""
        answer = self.call("lambda", "invoke", FunctionName=function, Payload=payload.encode())
        if "FunctionError" in answer:
            raise AwsError(f"The function {function} crashed. Its log says why.")
        with _explained("read the function's reply"):
            return json.loads(answer["Payload"].read())

    def template_at(self, url: str) -> Document:
        """The template at a URL of S3, read through the API. No other host is asked. Raises `InputError`, too."""
        try:
            address = urlsplit(url)
        except ValueError:
            raise AwsRefusal("The URL is malformed.", UNUSABLE) from None
        host = _S3_HOST.fullmatch(address.netloc)
        is_web = address.scheme in ("http", "https")
        if not (is_web and (host or address.netloc == urlsplit(self.client("s3").meta.endpoint_url).netloc)):
            raise AwsRefusal("It is not in S3.", UNUSABLE)
        path = address.path.removeprefix("/")
        bucket, _, key = (f"{host[1]}/{path}" if host and host[1] else path).partition("/")
        versions = parse_qs(address.query).get("versionId")
        version = {"VersionId": versions[0]} if versions else {}
        try:  # S3 reads a + in a URL as a space, but tools also leave a key's own + as it is.
            reply = self.call("s3", "get_object", Bucket=bucket, Key=unquote_plus(key), **version)
        except AwsRefusal:
            if "+" not in key:
                raise
            reply = self.call("s3", "get_object", Bucket=bucket, Key=unquote(key), **version)
        name = f"s3://{bucket}/{unquote(key)}"
        with _explained("read from S3"):
            return parse_template(decode(reply["Body"].read(MOST_BYTES), name), name)

    def client(self, service: str) -> Any:
        if service not in self._clients:
            if not self.region:
                raise AwsError("No AWS region is set. Give --region, or set AWS_DEFAULT_REGION.")
            with _explained(f"connect to {service}"):
                from botocore.config import Config

                self._clients[service] = self._session.client(service, config=Config(connect_timeout=10))
        return self._clients[service]

    def call(self, service: str, operation: str, **arguments: object) -> Any:
        """One API call; any failure is an `AwsError`."""
        client = self.client(service)
        return _patiently(_calling(service, client, operation), lambda: getattr(client, operation)(**arguments))

    def pages(self, service: str, operation: str, key: str, **arguments: object) -> list[Any]:
        """The items under `key` of every page."""
        client = self.client(service)
        paginator = client.get_paginator(operation)
        pages = _patiently(_calling(service, client, operation), lambda: list(paginator.paginate(**arguments)))
        return [item for page in pages for item in page.get(key, [])]

    @cached_property
    def _identity(self) -> Any:
        return self.call("sts", "get_caller_identity")

    @cached_property
    def _session(self) -> Any:
        import boto3

        return boto3.Session(profile_name=self._profile, region_name=self._region)


def _patiently(action: str, request: Callable[[], Any]) -> Any:
    """Waits out a minute of throttling."""
    pauses = list(_PAUSES)
    while True:
        try:
            with _explained(action):
                return request()
        except AwsError as error:
            if not pauses or not error.code.startswith(_THROTTLED):
                raise
        time.sleep(pauses.pop(0))


def _calling(service: str, client: Any, operation: str) -> str:
    return f"call {service}:{client.meta.method_to_api_mapping[operation]}"


@contextmanager
def _explained(action: str) -> Iterator[None]:
    from botocore import exceptions, parsers

    try:
        yield
    except exceptions.ClientError as error:
        detail = error.response.get("Error", {})
        code = str(detail.get("Code", ""))
        message = str(detail.get("Message", "")).rstrip(".")
        fix = ""
        if code.startswith(_BAD_CREDENTIALS):
            fix = " Sign in again, or choose other credentials with --profile."
        elif code.startswith("AccessDenied"):
            fix = " Allow the action, or choose other credentials with --profile."
        kind = AwsRefusal if code.startswith(_REFUSALS) else AwsError
        raise kind(f"Cannot {action}: {message} ({code}).{fix}", code) from None
    except parsers.ResponseParserError:
        fix = "Check proxy settings and AWS_ENDPOINT_URL, or try again."
        raise AwsError(f"Cannot {action}: the reply is not one of AWS's. {fix}") from None
    except exceptions.NoCredentialsError:
        raise AwsError("No AWS credentials were found. Give --profile, or run `aws configure`.") from None
    except (exceptions.BotoCoreError, ValueError) as error:  # A malformed endpoint URL is a ValueError.
        raise AwsError(f"Cannot {action}: {error}") from None
