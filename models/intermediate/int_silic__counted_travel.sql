select
    counted.position,
    travel.mode,
    travel.purpose,
    travel.hour,
    travel.n_trips,
    cast(travel.metres as double) / 1609.344 as miles
from {{ ref('int_silic__travel') }} as travel
inner join {{ ref('int_silic__counted') }} as counted on travel.person_id = counted.person_id
