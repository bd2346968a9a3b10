{%- for input, purpose in [('transit_stops', 'cast(null as string)'), ('pois', 'purpose')] %}
{{ 'union all' if not loop.first }}
select
    lat,
    lon,
    {{ purpose }} as purpose
from {{ silic.silic_input(input) }}
where {{ silic.silic_is_place('lat', 'lon') }}
{%- endfor %}
