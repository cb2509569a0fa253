"""The version. It rises whenever a result of the engine changes, so that `doctor` can tell two functions apart."""

VERSION = "0.3.0"
