select
    started_at,
    settings,
    settings_digest,
    silic_version,
    model_version,
    facts,
    llm_cache
from {{ ref('stg_silic__landing') }}
