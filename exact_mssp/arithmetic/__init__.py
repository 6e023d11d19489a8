"""Rationals, rational functions and balls behind one small interface."""
