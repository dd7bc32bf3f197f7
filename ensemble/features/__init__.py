"""From analysed contexts to sparse matrices."""
