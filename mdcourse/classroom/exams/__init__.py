"""An exam: a lesson of the class, of which each student has a paper of their own."""
