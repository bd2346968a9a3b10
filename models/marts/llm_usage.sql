{% do silic.silic_gate() %}

select
    cast(used.started_at as timestamp) as started_at,
    used.started_at = settings.started_at as is_this_build,
    {{ silic.silic_columns('used', [
        'model', 'step', 'requests', 'failures', 'cache_hits',
        'input_tokens', 'output_tokens', 'cost_usd', 'last_failure',
    ]) }}
from {{ ref('int_silic__usage') }} as used
cross join {{ ref('stg_silic__settings') }} as settings
