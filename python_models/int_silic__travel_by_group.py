from typing import Any

from silic.warehouse.population_steps import travel_by_group


def model(dbt: Any, session: Any) -> Any:
    return travel_by_group(
        session,
        dbt.ref("stg_silic__settings"),
        dbt.ref("int_silic__counted"),
        dbt.ref("int_silic__counted_travel"),
    )
