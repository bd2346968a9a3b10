from typing import Any

from silic.warehouse.person_steps import rewards


def model(dbt: Any, session: Any) -> Any:
    return rewards(session, dbt.ref("stg_silic__settings"), dbt.ref("int_silic__diaries"))
