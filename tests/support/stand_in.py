"""A stand-in for CloudFormation, STS and S3 on 127.0.0.1, for the states that the emulator cannot reach."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote
from xml.sax.saxutils import escape

ACCOUNT = "123456789012"


class RefusedError(Exception):
    """Its arguments are AWS's error code and message."""


class StandIn:
    """`imports` gives each export's importers, and `objects` the text at `/bucket/key`.

    `errors` holds, by action or by action and stack, the error codes for its next calls.
    """

    def __init__(self):
        self.stacks, self.imports, self.objects, self.errors, self.calls = {}, {}, {}, {}, []

    def add(self, name, original, processed=None, *, status="UPDATE_COMPLETE", live=None, **more):
        """`live` gives the type, or the type and status, of each resource. `more` has parameters, exports, events."""
        processed = processed or original
        live = {key: body["Type"] for key, body in processed["Resources"].items()} if live is None else live
        self.stacks[name] = {"Original": original, "Processed": processed, "status": status, "live": live, **more}

    def answer(self, request):
        action, name = request["Action"], request.get("StackName", "").removesuffix("/1").rpartition("/")[2]
        self.calls.append(action)
        if codes := self.errors.get((action, name)) or self.errors.get(action):
            raise RefusedError(codes.pop(0), "No")
        if action == "GetCallerIdentity":
            return {"Account": ACCOUNT}
        if action == "ListImports":
            if request["ExportName"] not in self.imports:
                raise RefusedError("ValidationError", f"Export '{request['ExportName']}' is not imported by any stack.")
            return {"Imports": self.imports[request["ExportName"]]}
        if name not in self.stacks:
            raise RefusedError("ValidationError", f"Stack with id {name} does not exist")
        stack = self.stacks[name]
        if action == "GetTemplate":
            body = json.dumps(stack[request["TemplateStage"]], ensure_ascii=False)
            return {"TemplateBody": body.encode("ascii", "replace").decode()}
        if action == "ListStackResources":
            return {"StackResourceSummaries": [_summary(*each) for each in stack["live"].items()]}
        if action == "DescribeStackEvents":
            return {"StackEvents": stack.get("events", [])}
        return {"Stacks": [_description(name, stack)]}


def _stack_id(name):
    return f"arn:aws:cloudformation:eu-west-1:{ACCOUNT}:stack/{name}/1"


def _summary(name, kind):
    kind, status = (kind, "CREATE_COMPLETE") if isinstance(kind, str) else kind
    physical_id = _stack_id(name) if kind == "AWS::CloudFormation::Stack" else name.lower()
    return {
        "LogicalResourceId": name,
        "PhysicalResourceId": physical_id,
        "ResourceType": kind,
        "ResourceStatus": status,
    }


def _description(name, stack):
    return {
        "StackId": _stack_id(name),
        "StackName": name,
        "StackStatus": stack["status"],
        "Parameters": [{"ParameterKey": k, "ParameterValue": v} for k, v in stack.get("parameters", {}).items()],
        "Outputs": [{"OutputKey": k, "ExportName": v} for k, v in stack.get("exports", {}).items()],
    }


def _xml(value):
    if isinstance(value, dict):
        return "".join(f"<{key}>{_xml(each)}</{key}>" for key, each in value.items())
    return "".join(_xml({"member": each}) for each in value) if isinstance(value, list) else escape(value)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        try:
            result = self.server.stand_in.answer(request)
        except RefusedError as error:
            self._reply(400, _xml({"ErrorResponse": {"Error": {"Code": error.args[0], "Message": error.args[1]}}}))
        else:
            self._reply(200, _xml({f"{request['Action']}Response": {f"{request['Action']}Result": result}}))

    def do_GET(self):
        text = self.server.stand_in.objects.get(unquote(self.path))
        self._reply(200 if text else 404, text or _xml({"Error": {"Code": "NoSuchKey", "Message": "No"}}))

    def _reply(self, status, text):
        self.send_response(status)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    """Gives the stand-in and its URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.stand_in = StandIn()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.stand_in, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
