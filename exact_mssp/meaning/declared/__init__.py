"""Lowers a model as papers write it to the constructions."""
