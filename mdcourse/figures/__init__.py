"""The drawing for the lessons' larger figures, a module for each lesson. Their statistics stay in the notebook."""
