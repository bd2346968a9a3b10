{# Whether coordinates are a place. A receiver with no fix reports (0, 0). #}
{% macro silic_is_place(lat, lon) -%}
    (abs({{ lat }}) <= 90 and abs({{ lon }}) <= 180 and ({{ lat }} != 0 or {{ lon }} != 0))
{%- endmacro %}


{# Great-circle miles from origin_lat, origin_lon to dest_lat, dest_lon. #}
{% macro silic_straight_miles(table) -%}
    {%- set from_lat, to_lat = table ~ '.origin_lat', table ~ '.dest_lat' -%}
    round(7917.52 * asin(sqrt(0.999999999999 * (
        power(sin(radians({{ to_lat }} - {{ from_lat }}) / 2), 2)
        + cos(radians({{ from_lat }})) * cos(radians({{ to_lat }}))
        * power(sin(radians({{ table }}.dest_lon - {{ table }}.origin_lon) / 2), 2)
    ))), 4)
{%- endmacro %}
