"""From text or LaTeX to formulas and statements. It knows no model."""
