"""The keyboard screens on which people judge and decide."""
