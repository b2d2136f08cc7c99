"""One file for each family. Its `MODELS` are its twists."""
