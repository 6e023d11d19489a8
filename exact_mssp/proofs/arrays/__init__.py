"""Proves identities between sums over arrays of products over groups and species."""
