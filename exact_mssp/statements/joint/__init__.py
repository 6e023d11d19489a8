"""The joint law of a declared model at small sizes, in which any conditional can be tested."""
