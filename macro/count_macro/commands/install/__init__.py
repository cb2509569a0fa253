"""`count-macro install` and `uninstall`: the stack of the macro itself."""
