from typing import Any

from silic.warehouse.population_steps import zone_demographics


def model(dbt: Any, session: Any) -> Any:
    return zone_demographics(session, dbt.ref("stg_silic__settings"), dbt.ref("int_silic__counted"))
