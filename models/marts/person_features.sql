{% do silic.silic_gate() %}

select
    features.*,
    {{ silic.silic_columns('homes', silic.silic_context_columns()) }},
    homes.home_zone
from {{ ref('int_silic__features') }} as features
inner join {{ ref('int_silic__homes') }} as homes on features.person_id = homes.person_id
where {{ silic.silic_is_own('features.person_id') }}
