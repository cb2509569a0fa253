"""Count and ForEach for CloudFormation. What this module exports is public, and so is `handler.handler`."""

from .engine.diagnostics import Diagnostic, ExpansionError
from .engine.limits import Limits
from .library import expand

__all__ = ["Diagnostic", "ExpansionError", "Limits", "expand"]
