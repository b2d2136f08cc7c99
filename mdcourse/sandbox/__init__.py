"""Running a student's code. `client` and `bubblewrap` stay outside; the rest runs inside."""
