select
    population.*,
    scores.probabilities,
    answers.probabilities as llm_probabilities
from {{ ref('int_silic__population') }} as population
inner join {{ ref('int_silic__scores') }} as scores on population.person_id = scores.person_id
left join {{ ref('int_silic__answers') }} as answers on population.person_id = answers.person_id
