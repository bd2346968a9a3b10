"""Hear of Ctrl-C inside a Python model, which dbt runs on another thread and leaves running."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dbt_common.events.event_manager_client import get_event_manager


@contextmanager
def watch_for_ctrl_c() -> Iterator[threading.Event]:
    interrupted, callbacks = threading.Event(), get_event_manager().callbacks

    def listen(event: Any) -> None:
        if event.info.name in ("LogCancelLine", "QueryCancelationUnsupported"):
            interrupted.set()

    callbacks.append(listen)
    try:
        yield interrupted
    finally:
        if listen in callbacks:
            callbacks.remove(listen)
