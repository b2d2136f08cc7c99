"""From a download to who sent each file, and from a notebook to the answers in it."""
