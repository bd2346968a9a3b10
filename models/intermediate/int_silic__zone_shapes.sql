select
    report_zone as zone_id,
    zone_id as own_zone_id,
    polygon
from {{ ref('stg_silic__zones') }}
where zone_id is not null and polygon is not null and row_ordinal = 1
