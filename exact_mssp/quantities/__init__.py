"""Laws, ties, species counts, moments, prediction and sampling, from the pEPPF alone."""
