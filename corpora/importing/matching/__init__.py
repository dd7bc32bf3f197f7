"""Joins the records of an import's files: instances, senses and keys. `assemble` has the order. No Django."""
