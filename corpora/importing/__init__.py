"""Files become a corpus: they are uploaded, read, matched with each other, merged with what is there, and stored."""
