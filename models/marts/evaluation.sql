{% do silic.silic_gate() %}

select
    scores.*,
    cast(settings.started_at as timestamp) as evaluated_at
from {{ ref('int_silic__evaluation') }} as scores
cross join {{ ref('stg_silic__settings') }} as settings
