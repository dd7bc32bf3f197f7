"""A corpus's gold and its history: revisions, what they changed, and how to read an earlier one."""
