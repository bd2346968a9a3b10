"""Compile entry points once, and run them on every core."""

import hashlib
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Item = TypeVar("Item")
Result = TypeVar("Result")
_CORE = "silic-core"


class _CodeCache(FunctionCache):
    """Numba's own cache first loads the whole compiler, and SciPy with it, in a third of a second.

    Compiled code needs only the runtime, unless it hashes text or calls BLAS.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def entry_point(function: Callable[..., Any]) -> Any:
    """Compile a function that releases the GIL, and keep the machine code between runs.

    Numba only notices edits to the function's own file, so the cached code is named after every
    file in its folder.
    """
    sources = sorted(Path(function.__code__.co_filename).parent.glob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    function.__qualname__ += "_" + digest[:12]
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    # Where no folder can be written, each run compiles anew.
    with suppress(RuntimeError):
        compiled._cache = _CodeCache(function)
    return compiled


def map_on_all_cores(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """NUMBA_NUM_THREADS limits the threads."""
    # Work that is already on every core gains nothing from more threads.
    if threading.current_thread().name.startswith(_CORE):
        return list(map(work, items))
    with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS, _CORE) as pool:
        return list(pool.map(work, items))


def on_all_cores(work: Callable[[slice], object], n_items: int, share: int = 1024) -> None:
    """Call `work` on slices that cover `n_items`."""
    map_on_all_cores(work, [slice(start, start + share) for start in range(0, n_items, share)])


def map_ahead(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Give results in order, while working on the next two items. Any more would cost memory."""
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(min(numba.config.NUMBA_NUM_THREADS, 2)) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
