"""Known sentences: their wordings and slots, and how to find them in a transcript."""
