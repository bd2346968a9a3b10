{{ silic.silic_behind_the_gate() }}

select
    person_id,
    day,
    activities
from {{ ref('int_silic__days') }}
where is_weekday
