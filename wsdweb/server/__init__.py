"""Running an installation: its network, health, schema, backups and restores."""
