"""A long recording, from its sound to sentences in both languages."""
