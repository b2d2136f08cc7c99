"""What a student's kernels inherit from their server."""

import os

# The lessons' matrices are too small to gain from threads, and on shared cores the threads wait on each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
