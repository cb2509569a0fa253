"""A cfn-lint rule module. Once it is imported, cfn-lint lints the expansion of each template that uses the macro.

`cfn-lint -a count_macro.lint_plugin` loads it, and the script `count-macro-lint` is cfn-lint with it loaded.
"""

import io
import sys

from ..commands.check.catalogue import ALL_RULES
from ..commands.check.lint import as_lint_rule
from . import hooks
from .matches import lint_template

hooks.install(lint_template)
globals().update({rule.id: as_lint_rule(rule) for rule in ALL_RULES})  # Where `-a` looks for rules.


def main() -> None:
    """It passes no `-a`, which would replace the user's `append_rules` and show in reports on other templates."""
    from cfnlint.runner import main as cfn_lint

    sys.argv[0] = "cfn-lint"  # The name in --version, which editors read, and which goes with its number.
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding.lower() != "utf-8":
        sys.stdout.reconfigure(errors="backslashreplace")  # cfn-lint would crash on a letter that the encoding lacks.
    try:
        cfn_lint()
    except SystemExit as done:
        if not done.code and {"-l", "--list-rules"} & set(sys.argv):
            print("\n".join(as_lint_rule(rule)().verbose() for rule in ALL_RULES))
        raise
