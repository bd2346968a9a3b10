select
    trips.*,
    if(trips.person_id is null, 'no_person_id', people.status) as status,
    {{ silic.silic_columns('people', silic.silic_prediction_columns()) }}
from {{ silic.silic_mart('silic_trip_rows') }} as trips
left join {{ silic.silic_mart('person_attributes') }} as people
    on trips.person_id = people.person_id
