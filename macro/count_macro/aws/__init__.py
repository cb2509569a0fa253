"""Calls to AWS, and what CloudFormation does to the text that it returns."""
