"""Keep users' text as text in DuckDB's SQL."""


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(*parts: str) -> str:
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)
