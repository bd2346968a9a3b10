{% do silic.silic_gate() %}
{%- set own = silic.silic_own_columns('trips') -%}
{%- set ends = ['origin_lat', 'origin_lon', 'dest_lat', 'dest_lon'] -%}

{#- Each column's value where it is not the row's own: in a given trip, and in a detected one. -#}
{%- set given = {
    'origin_purpose': 'coalesce(trips.origin_purpose, places.origin_purpose)',
    'dest_purpose': 'if(places.is_inferred, places.purpose, coalesce(trips.dest_purpose, places.purpose))',
} -%}
{%- set added = {'is_purpose_inferred': 'coalesce(places.is_inferred, false)'} -%}
{%- set wanted = ['person_id', 'depart_time', 'arrive_time', 'dest_purpose'] -%}
{%- if silic.silic_fact('has_coordinates') -%}
{%- do wanted.extend(['origin_purpose'] + ends + ['distance_miles']) -%}
{%- do added.update({'dest_place_id': 'places.place_id'}) -%}
{%- if 'distance_miles' not in own -%}
{%- do given.update({'distance_miles': 'coalesce(trips.distance_km / 1.609344, case when places.place_id is not null and '
    ~ silic.silic_is_place('trips.origin_lat', 'trips.origin_lon') ~ ' then ' ~ silic.silic_miles('trips.origin_', 'trips.dest_') ~ ' end)'}) -%}
{%- endif -%}
{%- endif -%}
{%- if silic.silic_fact('has_polygons') -%}
{%- do added.update({'origin_zone': 'places.origin_zone_id', 'dest_zone': 'places.zone_id'}) -%}
{%- endif -%}
{%- set detected = {
    'person_id': 'trips.person_id',
    'depart_time': silic.silic_clock_time('trips.departed + trips.depart_offset'),
    'arrive_time': silic.silic_clock_time('trips.started + trips.start_offset'),
    'origin_purpose': 'places.origin_purpose',
    'dest_purpose': 'places.purpose',
    'distance_miles': silic.silic_miles('trips.origin_', 'trips.dest_'),
} -%}
{%- for name in ends -%}{%- do detected.update({name: 'trips.' ~ name}) -%}{%- endfor -%}
{%- set columns = own + wanted | reject('in', own) | list %}

select
    {%- for name in columns %}
    {{ given.get(name, 'trips.' ~ silic.silic_name(name)) }} as {{ silic.silic_name(name) }},
    {%- endfor %}
    {%- for name, value in added.items() %}
    {{ value }} as {{ name }},
    {%- endfor %}
    trips.row_digest,
    trips.row_ordinal
from {{ silic.silic_changed_rows(silic.silic_input('trips')) }} as trips
left join {{ silic.silic_changed_rows(ref('int_silic__places')) }} as places
    on trips.row_digest = places.row_digest and trips.person_id = places.person_id
where {{ silic.silic_is_own('trips.person_id') }}
union all
select
    {%- for name in columns %}
    {{ detected.get(name, 'null') }} as {{ silic.silic_name(name) }},
    {%- endfor %}
    {%- for name, value in added.items() %}
    {{ value }} as {{ name }},
    {%- endfor %}
    trips.row_digest,
    1 as row_ordinal
from {{ silic.silic_changed_rows(ref('int_silic__stays')) }} as trips
inner join {{ silic.silic_changed_rows(ref('int_silic__places')) }} as places
    on trips.person_id = places.person_id and trips.number = places.number
where trips.arrival in ('tracked', 'sparse')
