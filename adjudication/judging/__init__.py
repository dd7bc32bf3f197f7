"""People's work on instances: leases, judgements and decisions."""
