"""Publishing a gold revision as one archive that can be cited, and imported back."""
