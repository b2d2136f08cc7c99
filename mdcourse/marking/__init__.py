"""From one notebook to a verdict on each exercise. The tests run here; only the answers run in the sandbox."""
