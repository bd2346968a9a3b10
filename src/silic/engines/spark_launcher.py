"""Start Spark, and teach dbt-spark to run Python models in this process."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from dbt.adapters.base.impl import PythonJobHelper

from silic.engines.spark_folder import new_build
from silic.errors import SilicError
from silic.settings import Settings

try:
    from dbt.adapters.spark import SparkAdapter
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException
    from pyspark.sql import SparkSession
except ImportError:
    raise SilicError("Spark needs Java 17 and the extra: pip install 'silic[spark]'.") from None

from silic.engines.spark import FOLDER
from silic.warehouse.engine import BATCH_ROWS


class _InProcess(PythonJobHelper):
    """dbt-spark itself can only send a Python model to Databricks."""

    def __init__(self, parsed_model: dict[str, Any], credentials: Any) -> None:
        self._name = parsed_model["name"]

    def submit(self, compiled_code: str) -> None:
        session = SparkSession.builder.getOrCreate()
        exec(compile(compiled_code, self._name, "exec"), {"spark": session})


@contextmanager
def running_spark(settings: Settings) -> Iterator[Path]:
    with (
        new_build(settings) as folder,
        _start(settings, folder),
        patch.object(
            SparkAdapter, "python_submission_helpers", {"all_purpose_cluster": _InProcess}
        ),
    ):
        yield folder


def _start(settings: Settings, folder: Path) -> Any:
    options = {
        FOLDER: str(folder),
        "spark.sql.warehouse.dir": str(folder),
        "spark.sql.catalogImplementation": "in-memory",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
        "spark.sql.execution.arrow.maxRecordsPerBatch": str(BATCH_ROWS),
        # Otherwise a ${name} in a user's text would be replaced.
        "spark.sql.variable.substitute": "false",
        # Spark runs a task on each core already.
        "spark.executorEnv.NUMBA_NUM_THREADS": "1",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
    }
    if settings.spark_master.startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        options |= {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.driver.memory": "3g",
            "spark.sql.shuffle.partitions": "8",
        }
    try:
        builder = SparkSession.builder.appName("silic").master(settings.spark_master)
        return builder.config(map=options | settings.spark_options).getOrCreate()
    except (PySparkException, Py4JError) as error:
        raise SilicError(
            f"Spark did not start on {settings.spark_master}. It needs Java 17 or later, on the "
            f"PATH or at JAVA_HOME. {' '.join(str(error).splitlines()[:2])}"
        ) from None
