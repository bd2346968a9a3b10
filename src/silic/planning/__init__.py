"""Estimates about groups of people, with intervals, that give no small group away."""
