"""The value of a term under a model, and the cases that a claim ranges over."""
