"""What the formats share: tables, tags, archives, names, limits, and the registry that finds them."""
