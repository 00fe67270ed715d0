"""Dragoman: an offline, two-way, push-to-talk speech translator."""

import os

# onnxruntime reports to Microsoft unless this is set before its import; its API switch can come too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# NumPy's idle BLAS threads spin, and would take a core from the models.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
