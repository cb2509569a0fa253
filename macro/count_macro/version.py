"""The version. A release raises it if a result of the engine has changed, so that `doctor` can tell the two apart."""

VERSION = "0.2.0"
# The key under a template's Metadata by which `doctor` asks. No other result carries the version, since an upgrade
# would then change every stack.
QUESTION = "CountMacro::Doctor"
