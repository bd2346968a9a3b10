{{ silic.silic_stop_on_landing_error() }}

select
    settings,
    settings_digest,
    silic_version,
    model_version,
    min_days,
    own_columns
from {{ ref('stg_silic__landing') }}
