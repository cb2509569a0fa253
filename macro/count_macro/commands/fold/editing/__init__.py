"""Edits the text of a YAML or JSON file in place, in the style of that file."""
