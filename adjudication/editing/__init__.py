"""Changes to a corpus's senses, targets and splits. Each is a revision."""
