"""Proves identities for all whole numbers n, k, ...: the methods of Gosper and Zeilberger."""
