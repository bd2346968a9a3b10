{{ silic.silic_behind_the_gate() }}

select
    input,
    row_digest,
    row_ordinal,
    id,
    reason,
    action,
    detail
from {{ ref('int_silic__problems') }}
