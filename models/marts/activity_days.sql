{% do silic.silic_gate() %}

select
    person_id,
    day,
    activities
from {{ silic.silic_changed_rows(ref('int_silic__days')) }}
where is_weekday and {{ silic.silic_is_own('person_id') }}
