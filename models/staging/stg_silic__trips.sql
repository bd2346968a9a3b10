{{ silic.silic_stop_on_unknown_purposes() }}

with terms as (
    select * from {{ ref('stg_silic__terms') }}
),

given as (
    select
        row_digest,
        row_ordinal,
        person_id,
        depart_time,
        arrive_time,
        origin_purpose,
        dest_purpose,
        mode,
        dest_lat,
        dest_lon,
        unreadable,
        abs(dest_lat) <= 90 and abs(dest_lon) <= 180 as is_on_earth,
        coalesce(distance_miles, distance_km / 1.609344) as miles
    from {{ silic.silic_input('trips') }}
)

select
    given.row_digest,
    given.row_ordinal,
    given.person_id,
    given.depart_time,
    given.arrive_time,
    origins.meaning as origin_purpose,
    coalesce(destinations.meaning, 'other') as dest_purpose,
    origins.activity_code as origin_activity,
    coalesce(destinations.activity_code, 4) as dest_activity,
    modes.meaning as mode,
    -- No trip is longer than half the way round the Earth.
    case when given.miles between 0 and 12500 then given.miles end as distance_miles,
    -- Cells are a thousandth of a degree, about 100 m, each way.
    case
        when given.is_on_earth
            then cast(floor(given.dest_lat * 1000) * 1e6 + floor(given.dest_lon * 1000) as bigint)
    end as dest_cell,
    case
        when given.arrive_time is null then 'missing_arrival'
        when given.arrive_time < given.depart_time then 'arrival_before_departure'
        when given.arrive_time = given.depart_time then 'zero_length_trip'
        when given.arrive_time - interval 24 hours > given.depart_time then 'trip_over_24_hours'
    end as arrival_fault,
    destinations.meaning is null as lacks_purpose,
    given.dest_purpose as written_dest_purpose,
    case when origins.is_unknown then given.origin_purpose end as unknown_origin_purpose,
    case when modes.is_unknown then given.mode end as unknown_mode,
    case
        when given.miles not between 0 and 12500 then concat('miles: ', given.miles)
        when not given.is_on_earth then concat('destination: ', given.dest_lat, ' ', given.dest_lon)
    end as out_of_range,
    given.unreadable,
    case
        when given.person_id is null then 'missing_id'
        when given.row_ordinal > 1 then 'repeated_row'
        when given.depart_time is null then 'missing_departure'
        -- A clock that was never set shows 1970.
        when given.depart_time not between timestamp '1971-01-01' and timestamp '2100-01-01'
            then 'impossible_departure'
    end as left_out
from given
left join terms as origins on origins.kind = 'purpose' and given.origin_purpose = origins.written
left join terms as destinations
    on destinations.kind = 'purpose' and given.dest_purpose = destinations.written
left join terms as modes on modes.kind = 'mode' and given.mode = modes.written
