"""A word's uses, arranged by their vectors alone: a map, its clusters, and the uses that represent them."""
