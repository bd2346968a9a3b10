"""Keep dbt's compiled Jinja between builds. dbt would compile some 250 templates every time."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from pickle import UnpicklingError
from types import CodeType

import jinja2
from dbt_common.clients import jinja as dbt_jinja
from jinja2.bccache import Bucket

# Each edit and upgrade leaves some behind.
_MOST_KEPT = 2000


class _Cache(jinja2.FileSystemBytecodeCache):
    """A damaged file or a read-only folder costs only time."""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


@contextmanager
def cached_templates(folder: Path) -> Iterator[None]:
    """Jinja's own cache serves only templates that have a name, and dbt's have none."""
    cache = _Cache(str(folder))
    if len(list(folder.glob("*"))) > _MOST_KEPT:
        cache.clear()
    compile_anew = dbt_jinja.MacroFuzzEnvironment.compile
    versions = (sys.version, jinja2.__version__, version("dbt-common"))

    def compile_once(environment: jinja2.Environment, source: str) -> CodeType:
        if dbt_jinja.MACRO_DEBUGGING:
            return compile_anew(environment, source)
        name = repr((versions, type(environment), environment.undefined, source))
        bucket = cache.get_bucket(environment, name, None, source)
        if bucket.code is None:
            bucket.code = compile_anew(environment, source)
            cache.set_bucket(bucket)
        return bucket.code

    dbt_jinja.MacroFuzzEnvironment.compile = compile_once  # type: ignore[assignment,method-assign]
    try:
        yield
    finally:
        dbt_jinja.MacroFuzzEnvironment.compile = compile_anew  # type: ignore[method-assign]
