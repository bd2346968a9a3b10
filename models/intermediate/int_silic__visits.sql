{%- set has_map = silic.silic_fact('has_polygons') or silic.silic_setting('transit_stops') -%}

with unplaced as (
    select distinct person_id from {{ ref('int_silic__legs') }}
    where dest_purpose is null or dest_lat is not null
),

chosen as (
    select
        people.person_id,
        people.home_lat,
        people.home_lon
    from {{ ref('int_silic__people') }} as people
    left join unplaced on people.person_id = unplaced.person_id
    where
        people.is_stale and (
            not people.has_trips
            or {{ 'people.home_lat is not null' if has_map else 'false' }}
            or unplaced.person_id is not null
        )
),

covered as (
    select
        person_id,
        {{ silic.silic_length('days') }} as covered_days
    from {{ ref('int_silic__traces') }}
),

given as (
    select legs.* from {{ ref('int_silic__legs') }} as legs
    inner join chosen on legs.person_id = chosen.person_id
    where legs.detection is null
),

legs as (
    select
        *,
        departure + coalesce(elapsed_seconds, 0) as arrival,
        {%- for column in ['origin_purpose', 'origin_lat', 'origin_lon'] %}
        lead({{ column }}) over journey as next_{{ column }},
        {%- endfor %}
        {{ silic.silic_divide('next_departure', 86400) }}
        > {{ silic.silic_divide('departure', 86400) }} as is_overnight
    from given
    window journey as (partition by person_id order by trip_number)
),

-- A trip that starts over 500 m from the last one's end shows one that went unrecorded.
gaps as (
    select
        *,
        case
            when {{ silic.silic_miles('dest_', 'next_origin_') }} > 0.31
                then least(
                    {{ silic.silic_divide('arrival + next_departure', 2) }},
                    -- Somebody who sets out in the morning has most likely slept there.
                    case when next_departure % 86400 < 43200 then arrival + 28800 end
                )
        end as moved
    from legs
),

visits as (
    select
        person_id,
        trip_number as number,
        false as is_origin,
        false as is_overnight,
        row_digest,
        arrival,
        coalesce(moved, next_departure) as leaving,
        elapsed_seconds as travel_seconds,
        metres,
        dest_lat as lat,
        dest_lon as lon,
        origin_lat,
        origin_lon,
        -- The next trip's origin is this visit, unless a day or more went unrecorded.
        coalesce(dest_purpose, case
            when moved is null and next_departure - departure < 86400 then next_origin_purpose
        end) as purpose
    from gaps
    union all
    select
        person_id,
        trip_number as number,
        true as is_origin,
        is_overnight,
        null as row_digest,
        moved as arrival,
        next_departure as leaving,
        null as travel_seconds,
        null as metres,
        next_origin_lat as lat,
        next_origin_lon as lon,
        null as origin_lat,
        null as origin_lon,
        next_origin_purpose as purpose
    from gaps
    where moved is not null
    union all
    select
        person_id,
        0 as number,
        false as is_origin,
        false as is_overnight,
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
        false as is_origin,
        false as is_overnight,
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
