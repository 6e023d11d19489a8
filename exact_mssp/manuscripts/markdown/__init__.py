"""Turns Markdown, R Markdown, Quarto or MyST into LaTeX that has the same lines."""
