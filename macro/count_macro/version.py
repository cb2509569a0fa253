"""The version. It rises whenever a result of the engine changes, so that `doctor` can tell two functions apart."""

VERSION = "0.3.0"
# The key under a template's Metadata by which `doctor` asks. No other result carries the version, since an upgrade
# would then change every stack.
QUESTION = "CountMacro::Doctor"
