"""Learning from a labelled panel, and calibrating to the census."""
