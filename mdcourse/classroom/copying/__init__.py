"""Work that is more alike than honest work would be. It is evidence for a person, and no mark depends on it."""
