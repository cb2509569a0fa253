"""The two sides of a plan, and whether a change between them replaces a resource."""
