"""The mapping between contexts and definitions, which is learnt from all words' labels and serves any word."""
