from typing import Any

from silic.warehouse.population_steps import evaluation


def model(dbt: Any, session: Any) -> Any:
    return evaluation(
        session,
        dbt.ref("stg_silic__settings"),
        dbt.ref("int_silic__evidence"),
        dbt.ref("int_silic__household_days"),
        dbt.ref("stg_silic__zone_shares"),
        dbt.ref("int_silic__baseline_inputs"),
        dbt.ref("int_silic__llm_inputs"),
        dbt.ref("int_silic__filters"),
    )
