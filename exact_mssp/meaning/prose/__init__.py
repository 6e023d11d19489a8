"""Fills each formula's scope from the sentences of a manuscript."""
