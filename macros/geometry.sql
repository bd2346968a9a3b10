{# Whether coordinates are a place. A receiver with no fix reports (0, 0). #}
{% macro silic_is_place(lat, lon) -%}
    (abs({{ lat }}) <= 90 and abs({{ lon }}) <= 180 and ({{ lat }} != 0 or {{ lon }} != 0))
{%- endmacro %}


{# Great-circle miles between two pairs of columns, each named by what precedes lat and lon. #}
{% macro silic_miles(start, end) -%}
    round(7917.52 * asin(sqrt(0.999999999999 * (
        power(sin(radians({{ end }}lat - {{ start }}lat) / 2), 2)
        + cos(radians({{ start }}lat)) * cos(radians({{ end }}lat))
        * power(sin(radians({{ end }}lon - {{ start }}lon) / 2), 2)
    ))), 4)
{%- endmacro %}
