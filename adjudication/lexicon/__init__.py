"""A lexicographer's changes to a corpus: its senses, its instances and its test split."""
