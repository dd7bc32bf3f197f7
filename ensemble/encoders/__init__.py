"""Contextual vectors of a target word, from pretrained encoders."""
