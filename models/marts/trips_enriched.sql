select
    trips.*,
    coalesce(people.status, 'no_person_id') as status
    {%- for column in silic.silic_prediction_columns() %},
    people.{{ column }}
    {%- endfor %}
from {{ silic.silic_mart('silic_trip_rows') }} as trips
left join {{ silic.silic_mart('person_attributes') }} as people
    on trips.person_id = people.person_id
