"""Reads and writes users' files: text, programs, rows of cells, and samplers' draws."""
