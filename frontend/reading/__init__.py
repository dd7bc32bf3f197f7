"""The document view: a text with its targets shaded by consensus, and the votes on each."""
