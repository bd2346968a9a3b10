"""A package, so that this conftest does not hide the one above."""
