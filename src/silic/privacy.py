"""The smallest group that a table, a page or a saved model may describe."""

MIN_PEOPLE = 11
