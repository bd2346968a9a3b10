select
    days.*,
    {{ silic.silic_columns('homes', silic.silic_context_columns()) }},
    homes.is_stale,
    rewards.traits
from {{ ref('int_silic__days') }} as days
inner join {{ ref('int_silic__homes') }} as homes on days.person_id = homes.person_id
left join {{ ref('int_silic__rewards') }} as rewards
    on days.person_id = rewards.person_id and rewards.reward_model = 'hourly'
where {{ 'days.is_weekday' if silic.silic_setting('preset') == 'paper' else 'true' }}
