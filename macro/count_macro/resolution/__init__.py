"""What the values in an expanded template come to, for `check` and `plan`."""
