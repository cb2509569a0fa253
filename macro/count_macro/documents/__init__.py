"""Reads and writes templates, and knows where they name local files."""
