"""Classes and crowds: people who join one campaign by its open link, with no account."""
