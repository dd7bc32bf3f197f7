"""What leads a person through a corpus: where it stands, the next step, and the time that training takes."""
