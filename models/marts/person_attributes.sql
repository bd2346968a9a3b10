{{ silic.silic_behind_the_gate() }}

select
    predictions.person_id,
    predictions.status
    {%- for column in silic.silic_prediction_columns() %},
    predictions.{{ column }}
    {%- endfor %}
    {%- for column in silic.silic_own_columns('persons') if column != 'person_id' %},
    persons.{{ silic.silic_name(column) }}
    {%- endfor %}
from {{ ref('int_silic__predictions') }} as predictions
inner join {{ ref('int_silic__people') }} as people on predictions.person_id = people.person_id
left join {{ silic.silic_input('persons') }} as persons
    on
        people.person_id = persons.person_id
        and people.persons_row_digest = persons.row_digest
        and persons.row_ordinal = 1
