"""Values as they are compared. Whatever is not a real value of its kind becomes NULL.

Most functions here take a SQL expression and return one, so that they work on whole columns.
"""
