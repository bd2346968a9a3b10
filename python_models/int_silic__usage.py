from typing import Any

from silic.warehouse.llm_steps import usage


def model(dbt: Any, session: Any) -> Any:
    return usage(
        session,
        dbt.ref("stg_silic__settings"),
        dbt.ref("int_silic__answers"),
        dbt.ref("int_silic__evaluation"),
    )
