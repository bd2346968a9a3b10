from typing import Any

from silic.warehouse.stages import scores


def model(dbt: Any, session: Any) -> Any:
    return scores(
        session,
        dbt.ref("int_silic__model_inputs"),
        dbt.ref("stg_silic__settings"),
        dbt.ref("silic_attributes"),
    )
