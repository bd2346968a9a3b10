from typing import Any

from silic.warehouse.population_steps import refined


def model(dbt: Any, session: Any) -> Any:
    return refined(
        session,
        dbt.ref("stg_silic__settings"),
        dbt.ref("int_silic__evidence"),
        dbt.ref("int_silic__household_days"),
        dbt.ref("stg_silic__zone_shares"),
    )
