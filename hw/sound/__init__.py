"""Microphones and outputs."""
