{# The second after midnight from which a trip belongs to a day. #}
{% macro silic_day_start() %}
    {{- return(3 * 3600) -}}
{% endmacro %}


{# 1 January 1970 was a Thursday. #}
{% macro silic_is_weekday(days_since_1970) -%}
    ({{ days_since_1970 }} + 3) % 7 < 5
{%- endmacro %}
