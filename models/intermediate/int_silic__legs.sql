{%- set has_offsets = silic.silic_fact('has_offsets') -%}
{#- Roads are about this much longer than the straight line. -#}
{%- set detour = 1.3 -%}
{%- set own_columns = silic.silic_own_columns('trips') -%}
{%- set has_points = silic.silic_setting('points') -%}
{%- set has_others = has_points or silic.silic_setting('panel_trips') -%}

with given as (
    select
        person_id,
        row_digest,
        origin_purpose,
        dest_purpose,
        origin_activity,
        dest_activity,
        mode,
        {{ silic.silic_seconds('depart_time') }} as clock,
        {{ silic.silic_seconds('depart_time') }} - depart_offset as departed,
        case
            when arrival_fault is null then {{ silic.silic_seconds('arrive_time') }} - arrive_offset
        end as arrived,
        distance_miles,
        origin_lat,
        origin_lon,
        dest_lat,
        dest_lon,
        cast(null as string) as detection
    from {{ ref('stg_silic__trips') }}
    where left_out is null and {{ silic.silic_is_stale('person_id') }}
    union all
    select
        person_id,
        row_digest,
        null as origin_purpose,
        null as dest_purpose,
        null as origin_activity,
        null as dest_activity,
        null as mode,
        departed + depart_offset as clock,
        departed,
        started as arrived,
        null as distance_miles,
        origin_lat,
        origin_lon,
        dest_lat,
        dest_lon,
        arrival as detection
    from {{ ref('int_silic__stays') }}
    where number > 0 and {{ silic.silic_is_stale('person_id') }}
),

measured as (
    select
        *,
        -- Sums of whole numbers do not depend on the order in which threads add them.
        cast(round(1609.344 * coalesce(
            distance_miles, {{ detour }} * {{ silic.silic_miles('origin_', 'dest_') }}
        )) as integer) as metres
    from given
),

ordered as (
    select
        *,
        row_number() over journey as trip_number,
        -- When the clocks go back, a later trip must not come earlier in the day.
        {{ 'max(clock) over journey' if has_offsets else 'clock' }} as departure,
        coalesce(lag(dest_activity) over journey, origin_activity, 0) as previous_activity,
        lead(departed) over journey as next_departed,
        lead({{ 'clock' if has_offsets else 'departed' }}) over journey as next_clock
    from measured
    -- Of trips that depart together the quickest is first. With no repeats, the digest is the key.
    window journey as (
        partition by person_id
        order by departed, coalesce(arrived, departed), dest_purpose, row_digest
    )
)

select
    person_id,
    row_digest,
    cast(trip_number as integer) as trip_number,
    departure,
    cast(if(arrived > next_departed, next_departed, arrived) - departed as integer)
        as elapsed_seconds,
    if(next_clock < departure, departure, next_clock) as next_departure,
    coalesce(arrived > next_departed, false) as overlaps_next,
    origin_purpose,
    dest_purpose,
    cast(dest_activity as tinyint) as dest_activity,
    cast(previous_activity as tinyint) as previous_activity,
    mode,
    metres,
    -- Even an empty column would slow the sort.
    {%- for column in ['origin_lat', 'origin_lon', 'dest_lat', 'dest_lon'] %}
    cast({{ column if has_others or column in own_columns else 'null' }} as double) as {{ column }},
    {%- endfor %}
    cast({{ 'detection' if has_points else 'null' }} as string) as detection
from ordered
