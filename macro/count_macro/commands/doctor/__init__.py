"""`count-macro doctor`: does the macro in an account give what this installation gives?"""
