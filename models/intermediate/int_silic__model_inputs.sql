select
    days.*,
    {{ silic.silic_columns('people', silic.silic_context_columns()) }},
    rewards.traits
from {{ ref('int_silic__days') }} as days
inner join {{ ref('int_silic__people') }} as people on days.person_id = people.person_id
left join {{ ref('int_silic__rewards') }} as rewards
    on days.person_id = rewards.person_id and rewards.reward_model = 'hourly'
