"""The bundled lessons' visible checks. `mdcourse build` writes each JSON file, which holds values and no solution."""
