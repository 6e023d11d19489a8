"""TeX's own steps: from a text to tokens, through its macros, to one tree with source spans."""
