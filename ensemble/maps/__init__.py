"""The stored maps of a corpus's words: which need drawing, the job that draws them, and what a map shows."""
