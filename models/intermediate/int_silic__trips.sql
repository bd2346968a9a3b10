with usable as (
    select
        person_id,
        row_digest,
        dest_purpose,
        origin_activity,
        dest_activity,
        mode,
        {{ silic.silic_seconds('depart_time') }} as departure,
        case
            when arrival_fault is null then {{ silic.silic_seconds('arrive_time') }}
        end as arrival,
        -- Sums of whole numbers do not depend on the order in which threads add them.
        cast(round(distance_miles * 1609.344) as integer) as metres
    from {{ ref('stg_silic__trips') }}
    where left_out is null
),

ordered as (
    select
        *,
        row_number() over journey as trip_number,
        coalesce(lag(dest_activity) over journey, origin_activity, 0) as previous_activity,
        lead(departure) over journey as next_departure
    from usable
    -- Of trips that depart together the quickest is first. With no repeats, the digest is the key.
    window journey as (
        partition by person_id
        order by departure, coalesce(arrival, departure), dest_purpose, row_digest
    )
)

select
    person_id,
    row_digest,
    cast(trip_number as integer) as trip_number,
    departure,
    cast(if(arrival > next_departure, next_departure, arrival) - departure as integer)
        as travel_seconds,
    next_departure,
    coalesce(arrival > next_departure, false) as overlaps_next,
    dest_purpose,
    cast(dest_activity as tinyint) as dest_activity,
    cast(previous_activity as tinyint) as previous_activity,
    mode,
    metres
from ordered
