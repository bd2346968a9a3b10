"""The SQLite file of answers, of who uses them, of open batches and of what was spent."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from silic.errors import SilicError
from silic.llm.forms import Answer
from silic.settings import Settings, name_setting

FORMAT = 1
_APPLICATION = int.from_bytes(b"slic")
_TABLES = f"""
    begin immediate;
    create table if not exists answers (key text primary key, answer text not null);
    create table if not exists uses (
        person_id text, key text, primary key (person_id, key)
    ) without rowid;
    create index if not exists uses_by_key on uses (key);
    -- A file is uploaded first; batch_id is null until the batch is known to exist.
    create table if not exists batches (file_id text primary key, url text, batch_id text);
    create table if not exists batched (
        key text primary key, step text, file_id text, attempts integer, text text, fault text
    ) without rowid;
    create table if not exists usage (
        started_at text, model text, step text,
        requests integer, failures integer, cache_hits integer,
        input_tokens integer, output_tokens integer, cost_usd real, last_failure text,
        primary key (started_at, model, step)
    );
    pragma application_id = {_APPLICATION};
    pragma user_version = {FORMAT};
    commit;
"""


def cache_path(settings: Settings) -> Path:
    return Path(
        settings.llm_cache or Path(settings.database).with_suffix(".llm.sqlite")
    ).expanduser()


class Cache:
    """Every statement commits at once, so a killed build loses nothing that has arrived."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self._links: list[tuple[str, str]] = []

    def recall(self, key: str) -> Answer | None:
        row = self.connection.execute("select answer from answers where key = ?", [key]).fetchone()
        return json.loads(row[0]) if row else None

    def keep(self, key: str, answer: Answer) -> None:
        self.connection.execute("replace into answers values (?, ?)", [key, json.dumps(answer)])

    def link(self, person_id: str, key: str) -> None:
        """Written with the next transaction, which is no later than the answer is."""
        self._links.append((person_id, key))

    def is_batched(self, key: str) -> bool:
        """Whether the question waits in a batch, or has a reply from one that is yet to be read."""
        sent = "select 1 from batched where key = ? and coalesce(file_id, text) is not null"
        return bool(self.connection.execute(sent, [key]).fetchone())

    def forget(self, people: list[str]) -> int:
        """Delete the answers that only these people use, and return how many there were."""
        own = "person_id in (select value from json_each(:people))"
        alone = (
            f"key in (select key from uses where {own} except select key from uses where not {own})"
        )
        ids = {"people": json.dumps(people)}
        with self.transaction():
            count = self.connection.execute(f"delete from answers where {alone}", ids).rowcount
            self.connection.execute(f"delete from batched where {alone}", ids)
            self.connection.execute(f"delete from uses where {own}", ids)
        # An index keeps copies of deleted ids until it is rebuilt.
        self.connection.executescript("vacuum; pragma wal_checkpoint(truncate)")
        return count

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.connection.execute("begin immediate")
        with self.connection:
            self.connection.executemany("insert or ignore into uses values (?, ?)", self._links)
            self._links.clear()
            yield


@contextmanager
def open_cache(path: Path | str) -> Iterator[Cache]:
    cure = f"Set {name_setting('llm_cache')} to another file."
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as connection:
            application, version, n_tables = connection.execute(
                "select *, (select count(*) from sqlite_master) "
                "from pragma_application_id, pragma_user_version"
            ).fetchone()
            if n_tables and application != _APPLICATION:
                raise SilicError(f"{path} is not an LLM cache of silic's. {cure}")
            if version > FORMAT:
                raise SilicError(f"The LLM cache {path} has a newer format. Upgrade silic.")
            connection.executescript(
                "pragma journal_mode = wal; pragma synchronous = normal; pragma secure_delete = on;"
                "pragma wal_autocheckpoint = 20000; pragma cache_size = -64000;"
            )
            if not n_tables:
                connection.executescript(_TABLES)
            yield Cache(connection)
    except sqlite3.Error as error:
        raise SilicError(f"Cannot use the LLM cache {path}: {error}. {cure}") from None
