"""A model's quantities as formulas in n, and the recurrences that prove such formulas."""
