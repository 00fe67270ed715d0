"""Runs the conversation for a long time on simulated devices, with faults."""
