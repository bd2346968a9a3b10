{% do silic.silic_gate() %}
{% set own_columns = silic.silic_own_columns('persons') | reject('eq', 'person_id') | list %}

select
    predictions.person_id,
    predictions.status,
    {{ silic.silic_columns('predictions', silic.silic_prediction_columns()) }}
    {{- ', ' ~ silic.silic_columns('persons', own_columns) if own_columns }}
from {{ ref('int_silic__predictions') }} as predictions
inner join {{ ref('int_silic__people') }} as people on predictions.person_id = people.person_id
left join {{ silic.silic_input('persons') }} as persons
    on
        people.person_id = persons.person_id
        and people.persons_row_digest = persons.row_digest
        and persons.row_ordinal = 1
