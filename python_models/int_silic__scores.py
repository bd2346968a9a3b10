from typing import Any

from silic.warehouse.person_steps import scores


def model(dbt: Any, session: Any) -> Any:
    return scores(session, dbt.ref("stg_silic__settings"), dbt.ref("int_silic__model_inputs"))
