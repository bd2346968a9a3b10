{{ silic.silic_stop_on_unknown_purposes() }}

{#- Where the main input's purposes are all inferred, so are a separate survey's. -#}
{%- set has_purposes = 'dest_purpose' in silic.silic_own_columns('trips') -%}
{%- set is_stated = 'true' if has_purposes else silic.silic_is_own('given.person_id') %}

with terms as (
    select * from {{ ref('stg_silic__terms') }}
),

purposes as (
    select * from terms
    where kind = 'purpose'
),

given as (
    select
        row_digest,
        row_ordinal,
        person_id,
        depart_time,
        arrive_time,
        coalesce(depart_time_offset, 0) as depart_offset,
        {{ silic.silic_microseconds('arrive_time') }}
        - {{ silic.silic_microseconds('depart_time') }}
        - 1000000 * cast(coalesce(arrive_time_offset - depart_time_offset, 0) as bigint)
            as microseconds,
        coalesce(arrive_time_offset, 0) as arrive_offset,
        origin_purpose,
        dest_purpose,
        mode,
        {%- for end in ['origin', 'dest'] %}
        {%- set is_place = silic.silic_is_place(end ~ '_lat', end ~ '_lon') %}
        case when {{ is_place }} then {{ end }}_lat end as {{ end }}_lat,
        case when {{ is_place }} then {{ end }}_lon end as {{ end }}_lon,
        case
            when not {{ is_place }} then concat('{{ end }}: ', {{ end }}_lat, ' ', {{ end }}_lon)
        end as bad_{{ end }},
        {%- endfor %}
        unreadable,
        coalesce(distance_miles, distance_km / 1.609344) as miles,
        -- No trip is longer than half the way round the Earth. Nines are codes for no answer.
        coalesce(distance_miles, distance_km / 1.609344) between 0 and 12500
        and coalesce(distance_miles, distance_km) not in (999, 999.9, 9998, 9999) as is_distance
    from {{ silic.silic_input('trips') }}
)

select
    given.row_digest,
    given.row_ordinal,
    given.person_id,
    given.depart_time,
    given.arrive_time,
    given.depart_offset,
    given.arrive_offset,
    origins.meaning as origin_purpose,
    case when destinations.is_unknown then 'other' else destinations.meaning end as dest_purpose,
    origins.activity_code as origin_activity,
    case when destinations.is_unknown then 4 else destinations.activity_code end as dest_activity,
    modes.meaning as mode,
    case when given.is_distance then given.miles end as distance_miles,
    given.origin_lat,
    given.origin_lon,
    given.dest_lat,
    given.dest_lon,
    case
        when given.arrive_time is null then 'missing_arrival'
        when given.microseconds < 0 then 'arrival_before_departure'
        when given.microseconds = 0 then 'zero_length_trip'
        when given.microseconds > 86400000000 then 'trip_over_24_hours'
    end as arrival_fault,
    case when destinations.is_unknown then given.dest_purpose end as unknown_dest_purpose,
    case when origins.is_unknown then given.origin_purpose end as unknown_origin_purpose,
    case when modes.is_unknown then given.mode end as unknown_mode,
    coalesce(
        case when not given.is_distance then concat('miles: ', given.miles) end,
        given.bad_dest,
        given.bad_origin
    ) as out_of_range,
    given.unreadable,
    case
        when given.person_id is null then 'missing_id'
        when given.row_ordinal > 1 then 'repeated_row'
        when given.depart_time is null then 'missing_departure'
        when {{ silic.silic_is_impossible('given.depart_time') }} then 'impossible_departure'
    end as left_out
from given
left join purposes as origins
    on given.origin_purpose = origins.written and (origins.meaning = 'home' or {{ is_stated }})
left join purposes as destinations
    on
        given.dest_purpose = destinations.written
        and (destinations.meaning = 'home' or {{ is_stated }})
left join terms as modes on modes.kind = 'mode' and given.mode = modes.written
