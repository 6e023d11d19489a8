"""Reads the tables of counts that users save, in any of their layouts."""
