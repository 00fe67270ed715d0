"""Encoder-decoder Transformers on onnxruntime: one converter and one search."""
