"""`count-macro sam`: expands a template and its children, and runs the SAM CLI on the result."""
