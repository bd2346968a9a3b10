select build.*
from {{ ref('silic_build') }} as build
where
    build.n_trips != (select count(*) from {{ ref('silic_trip_rows') }})
    or build.n_points != (select count(*) from {{ ref('silic_point_rows') }})
    -- A person who came twice would double their rows in the enriched views.
    or build.n_people != (
        select count(distinct people.person_id) from {{ ref('person_attributes') }} as people
    )
    or build.n_people != (select count(*) from {{ ref('person_attributes') }})
