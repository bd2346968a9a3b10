select
    row_digest,
    row_ordinal,
    person_id,
    tracked_at,
    tracked_at_offset,
    lat,
    lon,
    accuracy_m,
    unreadable,
    case
        when person_id is null then 'missing_id'
        when row_ordinal > 1 then 'repeated_row'
        when tracked_at is null then 'missing_time'
        when {{ silic.silic_is_impossible('tracked_at') }} then 'impossible_time'
        when lat is null or lon is null then 'missing_coordinates'
        when not {{ silic.silic_is_place('lat', 'lon') }} then 'impossible_coordinates'
        -- A fix that may be further off than a stay is wide says nothing of the stay.
        when accuracy_m > 100 then 'poor_accuracy'
    end as left_out
from {{ silic.silic_input('points') }}
