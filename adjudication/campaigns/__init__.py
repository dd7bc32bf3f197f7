"""Campaigns: which instances are asked about, and what their judgements come to."""
