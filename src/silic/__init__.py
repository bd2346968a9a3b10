"""Infer who travels from how they travel."""

__version__ = "0.4.0"
