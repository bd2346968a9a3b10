{%- set has_map = silic.silic_fact('has_polygons') or silic.silic_setting('transit_stops') -%}

with chosen as (
    select
        person_id,
        home_lat,
        home_lon
    from {{ ref('int_silic__people') }}
    where
        is_stale and (
            not has_trips
            or {{ 'home_lat is not null' if has_map else 'false' }}
            or person_id in (
                select legs.person_id from {{ ref('int_silic__legs') }} as legs
                where legs.dest_purpose is null or legs.dest_lat is not null
            )
        )
),

covered as (
    select
        person_id,
        {{ silic.silic_length('days') }} as covered_days
    from {{ ref('int_silic__traces') }}
),

legs as (
    select * from {{ ref('int_silic__legs') }}
    where person_id in (select chosen.person_id from chosen) and detection is null
),

visits as (
    select
        person_id,
        trip_number as number,
        row_digest,
        departure + coalesce(elapsed_seconds, 0) as arrival,
        next_departure as leaving,
        elapsed_seconds as travel_seconds,
        metres,
        dest_lat as lat,
        dest_lon as lon,
        origin_lat,
        origin_lon,
        -- The next trip's origin is this visit, unless a day or more went unrecorded.
        coalesce(dest_purpose, case
            when next_departure - departure < 86400
                then lead(origin_purpose) over (partition by person_id order by trip_number)
        end) as purpose
    from legs
    union all
    select
        person_id,
        0 as number,
        null as row_digest,
        null as arrival,
        departure as leaving,
        null as travel_seconds,
        null as metres,
        origin_lat as lat,
        origin_lon as lon,
        null as origin_lat,
        null as origin_lon,
        origin_purpose as purpose
    from legs
    where trip_number = 1
    union all
    select
        stays.person_id,
        stays.number,
        stays.row_digest,
        stays.started + stays.start_offset as arrival,
        stays.ended + stays.end_offset as leaving,
        case when stays.arrival = 'tracked' then moves.elapsed_seconds end as travel_seconds,
        moves.metres,
        stays.dest_lat as lat,
        stays.dest_lon as lon,
        stays.origin_lat,
        stays.origin_lon,
        null as purpose
    from {{ ref('int_silic__stays') }} as stays
    left join {{ ref('int_silic__legs') }} as moves
        on stays.person_id = moves.person_id and stays.number = moves.trip_number
    where {{ silic.silic_is_stale('stays.person_id') }}
)

select
    visits.*,
    chosen.home_lat,
    chosen.home_lon,
    covered.covered_days
from visits
inner join chosen on visits.person_id = chosen.person_id
left join covered on visits.person_id = covered.person_id
