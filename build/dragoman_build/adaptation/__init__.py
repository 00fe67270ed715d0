"""Fine-tunes a recognizer on a team's own recordings."""
