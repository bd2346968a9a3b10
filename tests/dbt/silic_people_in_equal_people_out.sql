-- A Python model that loses rows reports success all the same.
with outputs as (
    select person_id from {{ ref('int_silic__rewards') }}
    where reward_model = 'hourly'
    union all
    select person_id from {{ ref('int_silic__scores') }}
)

select statuses.person_id
from {{ ref('int_silic__statuses') }} as statuses
left join outputs on statuses.person_id = outputs.person_id
group by statuses.person_id, statuses.status
having count(outputs.person_id) != case when statuses.status = 'ok' then 2 else 0 end
