select
    days.person_id,
    days.fingerprint,
    days.day,
    days.activities
from {{ ref('int_silic__days') }} as days
inner join {{ ref('int_silic__statuses') }} as statuses on days.person_id = statuses.person_id
where
    days.is_weekday
    and statuses.status = 'ok' and {{ silic.silic_is_stale('days.person_id') }}
