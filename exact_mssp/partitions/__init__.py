"""Count matrices, their classes and labelled set partitions. No probability is found here."""
