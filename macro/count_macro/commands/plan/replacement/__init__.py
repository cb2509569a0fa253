"""The two sides of a plan: the stack as it is, and as the new template makes it."""
