"""Gives a conditional its meaning in the joint law that the declarations make."""
