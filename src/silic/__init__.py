"""Infer who travels from how they travel."""

__version__ = "0.2.0"
