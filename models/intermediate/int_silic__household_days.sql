select
    days.*,
    population.position,
    population.household,
    population.in_labelled_household
from {{ ref('int_silic__model_inputs') }} as days
inner join {{ ref('int_silic__population') }} as population on days.person_id = population.person_id
