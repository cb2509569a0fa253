"""`count-macro doctor`: does the macro in an account give what this installation gives?"""

import json

import click

from ..engine.compatibility import MACRO_NAME
from .aws import Aws
from .examination import Examination
from .options import aws_options
from .reporting import FAULT, format_option

_VERDICTS = {
    "ok": "{macro} works in {place}.",
    "not deployed": "{macro} is not deployed in {place}. Run `sam build && sam deploy` there, or check --macro-name.",
    "not allowed": "{macro} is deployed in {place}, but may not be invoked. Allow lambda:InvokeFunction on it.",
    "different": "{macro} in {place} gives another result than this installation. Deploy the same version, "
    "and check that no other macro has the name.",
    "failed": "CloudFormation could not make a change set with {macro} in {place}.",
}


@click.command()
@format_option("text", "json", default="text", help="Default: text.")
@aws_options
def doctor(output_format: str, region: str | None, profile: str | None, macro_name: str | None) -> None:
    """Check the macro in an AWS account, without creating a resource.

    Makes change sets from built-in templates, compares each result with the local expansion, and deletes them.

    \b
    Example:
      count-macro doctor --region eu-west-1 --profile staging
    """
    macro, aws = macro_name or MACRO_NAME, Aws(profile, region)
    if macro in ("Count", "Explode"):
        raise click.UsageError(f"{macro} lacks the language that doctor checks. Give the macro's main name.")
    account = aws.account_id()
    examination = Examination(aws, macro, account)
    checks = examination.run()
    status = next((check.status for check in checks if check.status not in ("ok", "not checked")), "ok")
    verdict = _VERDICTS[status].format(macro=macro, place=f"account {account}, {aws.region}")
    if output_format == "json":
        result = {"status": status, "message": verdict, "macro": macro, "account": account, "region": aws.region}
        click.echo(json.dumps(result | {"checks": [check._asdict() for check in checks]}, indent=2))
    else:
        for check in checks:
            click.echo(f"{check.status}: {check.name}" + (f"\n    {check.detail}" if check.detail else ""))
        click.echo(verdict)
    click.get_current_context().exit(0 if status == "ok" and not examination.left_behind else FAULT)
