"""What connects the library to dbt and DuckDB."""
