from typing import Any

from silic.warehouse.llm_steps import answers


def model(dbt: Any, session: Any) -> Any:
    return answers(
        session,
        dbt.ref("stg_silic__settings"),
        dbt.ref("int_silic__llm_inputs"),
        dbt.ref("int_silic__population"),
    )
