"""The `train` action: what a kind receives, and how its result is stored."""
