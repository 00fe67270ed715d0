"""Buttons, audio, tones and the battery, with a simulator of each."""
