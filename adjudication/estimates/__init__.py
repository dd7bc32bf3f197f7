"""What the judgements come to as distributions: their export, and scores against them."""
