"""Gives names in LaTeX to the things that only Markdown has."""

# The text of a footnote stands apart from its mark. Each has the label for its argument.
NOTE, NOTE_MARK = "footnote text", r"\footnotelabel"
# Only its definitions count.
UNPRINTED = "unprinted"
