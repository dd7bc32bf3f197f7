"""Training an ensemble on a word, and combining its members."""
