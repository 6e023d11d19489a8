"""Verdicts on formulas: a proof, a counterexample, or an honest account of neither."""
