{# The second after midnight from which a trip belongs to a day. #}
{% macro silic_day_start() %}
    {{- return(3 * 3600) -}}
{% endmacro %}


{# 1 January 1970 was a Thursday. #}
{% macro silic_is_weekday(days_since_1970) -%}
    ({{ days_since_1970 }} + 3) % 7 < 5
{%- endmacro %}


{# Whole clock seconds since 1970-01-01 00:00. #}
{% macro silic_seconds(timestamp) -%}
    {{ silic.silic_divide(silic.silic_microseconds(timestamp), 1000000) }}
{%- endmacro %}


{# The day that a second belongs to, in days since 1970. #}
{% macro silic_day_of(seconds) -%}
    {{ silic.silic_divide(seconds ~ ' - ' ~ silic.silic_day_start(), 86400) }}
{%- endmacro %}


{# A clock that was never set shows 1970. #}
{% macro silic_is_impossible(timestamp) -%}
    {{ timestamp }} not between timestamp '1971-01-01' and timestamp '2100-01-01'
{%- endmacro %}
