"""What holds for every form, with nothing asked of it: sent twice, it acts once; refused, it keeps what was typed."""
