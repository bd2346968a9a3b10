{# Spark's spellings of the macros in dialect.sql. Its session's time zone is UTC. #}

{% macro spark__silic_text(value) -%}
    '{{ value | replace('\\', '\\\\') | replace("'", "\\'") }}'
{%- endmacro %}

{% macro spark__silic_name(name) -%}
    `{{ name | replace('`', '``') }}`
{%- endmacro %}

{% macro spark__silic_digest(values) -%}
    shiftrightunsigned(xxhash64({{ values | join(', ') }}), 1)
{%- endmacro %}

{% macro spark__silic_plain(text) -%}
    if(
        {{ text }} rlike '\\pL',
        regexp_replace(lower({{ text }}), '[^\\pL\\pN]', ''),
        trim({{ text }})
    )
{%- endmacro %}

{% macro spark__silic_date(days_since_1970) -%}
    date_from_unix_date(cast({{ days_since_1970 }} as integer))
{%- endmacro %}

{% macro spark__silic_divide(whole, divisor) -%}
    (({{ whole }}) div {{ divisor }})
{%- endmacro %}

{% macro spark__silic_shift_right(whole, bits) -%}
    shiftright({{ whole }}, {{ bits }})
{%- endmacro %}

{% macro spark__silic_item(list, position) -%}
    element_at({{ list }}, {{ position }})
{%- endmacro %}

{% macro spark__silic_list(values) -%}
    array({{ values | join(', ') }})
{%- endmacro %}

{% macro spark__silic_spell_each(values, name, text) -%}
    array_join(transform({{ silic.silic_list(values) }}, {{ name }} -> {{ text }}), '')
{%- endmacro %}

{% macro spark__silic_unnest(list) -%}
    explode({{ list }})
{%- endmacro %}

{% macro spark__silic_length(list) -%}
    size({{ list }})
{%- endmacro %}

{% macro spark__silic_microseconds(timestamp) -%}
    unix_micros(cast({{ timestamp }} as timestamp))
{%- endmacro %}

{% macro spark__silic_clock_time(seconds) -%}
    cast(timestamp_seconds({{ seconds }}) as timestamp_ntz)
{%- endmacro %}

{% macro spark__silic_instant(seconds) -%}
    timestamp_seconds({{ seconds }})
{%- endmacro %}
