select
    person_id,
    {{ silic.silic_microseconds('tracked_at') }} - 1000000 * cast(tracked_at_offset as bigint)
        as instant,
    tracked_at_offset as utc_offset,
    lat,
    lon,
    row_digest
from {{ ref('stg_silic__points') }}
where
    left_out is null
    and person_id in (
        select people.person_id from {{ ref('int_silic__people') }} as people
        where people.is_stale and not people.has_trips
    )
