"""The version. A release raises it if any result of the engine has changed, so that `doctor` can tell two functions apart."""

VERSION = "0.2.0"
# The key under a template's Metadata by which `doctor` asks. No other result carries the version, since an upgrade
# would then change every stack.
QUESTION = "CountMacro::Doctor"
