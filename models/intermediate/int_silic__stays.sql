with found as (
    select
        person_id,
        {{ silic.silic_unnest('stays') }} as stay
    from {{ ref('int_silic__traces') }}
)

select
    person_id,
    stay.number,
    {{ silic.silic_digest(['person_id', 'stay.started']) }} as row_digest,
    stay.started,
    stay.ended,
    stay.start_offset,
    stay.end_offset,
    stay.lat as dest_lat,
    stay.lon as dest_lon,
    stay.arrival,
    lag(stay.ended) over earlier as departed,
    lag(stay.end_offset) over earlier as depart_offset,
    lag(stay.lat) over earlier as origin_lat,
    lag(stay.lon) over earlier as origin_lon
from found
window earlier as (partition by person_id order by stay.number)
