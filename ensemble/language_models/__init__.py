"""Asking a language model about senses: the prompt, the requests, the reply, and its weight. No Django."""
