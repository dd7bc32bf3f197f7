"""What a run does: launch, train, combine, study, tag and explain."""
