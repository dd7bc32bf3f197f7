"""The systems that answer by themselves. `base` has their contract, and `panel` makes a run's."""
