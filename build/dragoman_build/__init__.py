"""The workshop: training, evaluation and benchmarks."""
