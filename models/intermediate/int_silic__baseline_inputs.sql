select
    population.position,
    {{ silic.silic_columns('features', silic.silic_feature_columns()) }},
    {{ silic.silic_columns('homes', silic.silic_context_columns()) }}
from {{ ref('int_silic__population') }} as population
inner join {{ ref('int_silic__features') }} as features on population.person_id = features.person_id
inner join {{ ref('int_silic__homes') }} as homes on population.person_id = homes.person_id
where population.in_labelled_household
