"""Accuracy and safety, measured on test data through the same pipeline that users run."""
