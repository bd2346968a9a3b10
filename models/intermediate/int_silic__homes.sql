with located as (
    select
        people.*,
        coalesce(people.home_zone, places.home_zone) as zone_id,
        places.has_home,
        places.transit_distance_m as metres_to_a_stop
    from {{ ref('int_silic__people') }} as people
    left join {{ ref('int_silic__places') }} as places
        on people.person_id = places.person_id and places.number = 0
)

select
    located.person_id,
    located.is_stale,
    located.zone_id as home_zone,
    coalesce(located.has_home, true) as has_home,
    located.metres_to_a_stop,
    {%- for column in silic.silic_context_columns() %}
    coalesce(
        located.{{ column }},
        {{- ' located.metres_to_a_stop,' if column == 'transit_distance_m' }}
        zones.{{ column }}
    ) as {{ column }},
    {%- endfor %}
    zones.adult_population,
    {{ 'zones.report_zone' if silic.silic_setting('report_zone') else 'located.zone_id' }}
        as report_zone
from located
left join {{ ref('stg_silic__zones') }} as zones
    on located.zone_id = zones.zone_id and zones.left_out is null
