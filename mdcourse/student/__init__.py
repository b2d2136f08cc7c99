"""What a student is shown of their own work: in the notebook, and by `mdcourse progress`."""
