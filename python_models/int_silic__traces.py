from typing import Any

from silic.warehouse.person_steps import traces


def model(dbt: Any, session: Any) -> Any:
    return traces(session, dbt.ref("stg_silic__settings"), dbt.ref("int_silic__fixes"))
