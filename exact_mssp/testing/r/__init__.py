"""Runs a user's R functions in an R process, so that they can be called as Python's are."""
