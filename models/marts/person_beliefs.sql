{% do silic.silic_gate() %}

select
    person_id,
    attitude,
    subjective_norm,
    perceived_control
from {{ ref('int_silic__answers') }}
where attitude is not null and {{ silic.silic_is_own('person_id') }}
