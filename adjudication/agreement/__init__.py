"""How far annotators agree, and how reliable each is."""
