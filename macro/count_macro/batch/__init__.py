"""Runs a command over a folder: every root template, in every environment, for one report."""
