"""From text in one language to text in the other."""
