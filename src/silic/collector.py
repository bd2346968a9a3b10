"""Python's garbage collector, in a process that runs dbt."""

import atexit
import gc


def collect_seldom() -> None:
    """dbt makes millions of objects, and Python would spend seconds searching them for cycles."""
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
