"""The landing step: users' files and tables become typed DuckDB tables."""
