"""Where the dbt project is, and which tables it owns."""

import hashlib
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parent
# A wheel carries the dbt project; in a checkout it is the root.
PROJECT = _PACKAGE / "dbt" if (_PACKAGE / "dbt").is_dir() else _PACKAGE.parents[1]

TABLES_FORMAT = 2
MARTS_OF_FORMAT_1 = (
    *("activity_days", "activity_hours", "input_problems", "person_attributes"),
    *("person_features", "person_rewards", "trips_enriched"),
)
MARTS = (
    *MARTS_OF_FORMAT_1,
    *("points_enriched", "stays", "person_beliefs", "llm_usage"),
    *("zone_demographics", "travel_by_group", "evaluation"),
)
OUR_TABLES = (
    rf"({'|'.join(MARTS)}|silic_(trip_rows|point_rows|input__\w+)|(stg|int)_silic__\w+)"
    r"(__dbt_\w+)?"
)


def cache_folder() -> Path:
    return user_cache_path("silic")


@cache
def code_digest() -> str:
    """Stored results are reused only by the code that made them."""
    digest = hashlib.sha256()
    folders = [
        PROJECT / name for name in ("macros", "models", "python_models", "seeds", "tests/dbt")
    ]
    sources = [_PACKAGE.rglob("*.py"), PROJECT.glob("*.yml"), *(f.rglob("*.*") for f in folders)]
    for path in sorted(path for paths in sources for path in paths if path.suffix != ".pyc"):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()
