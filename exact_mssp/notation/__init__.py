"""Formulas as people write them: reading text and LaTeX, and printing them back."""
