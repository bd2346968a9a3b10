{% do silic.silic_gate() %}

select
    stays.person_id,
    {{ silic.silic_instant('stays.started') }} as started_at,
    {{ silic.silic_instant('stays.ended') }} as ended_at,
    stays.dest_lat as lat,
    stays.dest_lon as lon,
    places.place_id,
    places.purpose,
    places.zone_id,
    stays.arrival
from {{ silic.silic_changed_rows(ref('int_silic__stays')) }} as stays
inner join {{ silic.silic_changed_rows(ref('int_silic__places')) }} as places
    on stays.person_id = places.person_id and stays.number = places.number
