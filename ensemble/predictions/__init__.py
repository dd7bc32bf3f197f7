"""Systems' stored answers: how they are kept, read, filtered and exported."""
