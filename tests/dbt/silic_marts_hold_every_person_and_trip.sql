select build.*
from {{ ref('silic_build') }} as build
where
    build.n_trips != (select count(*) from {{ ref('trips_enriched') }})
    or build.n_points != (select count(*) from {{ ref('points_enriched') }})
    or build.n_people != (select count(*) from {{ ref('person_attributes') }})
