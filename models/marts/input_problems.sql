{% do silic.silic_gate() %}

select
    if({{ silic.silic_is_own('id') }} or input = 'labels', input, concat('panel_', input)) as input,
    row_digest,
    row_ordinal,
    trim(id) as id,
    reason,
    action,
    detail
from {{ ref('int_silic__problems') }}
