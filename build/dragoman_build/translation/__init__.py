"""Trains a pack's own translation model."""
