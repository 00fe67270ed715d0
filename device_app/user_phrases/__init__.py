"""Phrases that users add, correct, disable and record."""
