"""A tree of nested stacks: its `parts`, the `calls` from parent to child, and the `templates` that they lead to."""
