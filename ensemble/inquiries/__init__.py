"""A language model as a member: its endpoints, and the job that asks it about a run's least sure instances."""
