"""Values as they are compared. Whatever is not a real value of its kind becomes NULL.

Readers take a SQL expression and return one, so that they work on whole columns. Names, which
need more than SQL, are read in Arrow and Python.
"""
