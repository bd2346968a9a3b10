from typing import Any

from silic.warehouse.prepare import prepare


def model(dbt: Any, session: Any) -> Any:
    return prepare(
        session,
        dbt.this,
        dbt.ref("stg_silic__request"),
        dbt.ref("silic_terms"),
        dbt.ref("silic_activities"),
        dbt.ref("silic_attributes"),
        dbt.ref("silic_places"),
    )
