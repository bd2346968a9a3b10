from typing import Any

from silic.warehouse.stages import rewards


def model(dbt: Any, session: Any) -> Any:
    return rewards(session, dbt.ref("int_silic__diaries"), dbt.ref("stg_silic__settings"))
