"""The published tables, regenerated from the pEPPFs and cross-checked."""
