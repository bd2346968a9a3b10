"""One self-contained HTML page about a build."""

from silic.report.page import render

__all__ = ["render"]
