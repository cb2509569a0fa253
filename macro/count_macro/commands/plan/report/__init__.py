"""A finished plan (`model`), for machines (`data`) and for people (`text`, `markdown`)."""
