from typing import Any

from silic.warehouse.person_steps import places


def model(dbt: Any, session: Any) -> Any:
    return places(
        session,
        dbt.ref("stg_silic__settings"),
        dbt.ref("int_silic__visits"),
        dbt.ref("int_silic__zone_shapes"),
        dbt.ref("stg_silic__landmarks"),
    )
