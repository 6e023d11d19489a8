"""Resolves a statement, in its scope, to the claims that it makes."""
