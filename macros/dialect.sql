{# Everything that SQL engines spell differently. The defaults are DuckDB's. #}

{% macro silic_text(value) %}
    {{- return(adapter.dispatch('silic_text', 'silic')(value)) -}}
{% endmacro %}
{% macro default__silic_text(value) -%}
    '{{ value | replace("'", "''") }}'
{%- endmacro %}

{% macro silic_name(name) %}
    {{- return(adapter.dispatch('silic_name', 'silic')(name)) -}}
{% endmacro %}
{% macro default__silic_name(name) -%}
    "{{ name | replace('"', '""') }}"
{%- endmacro %}

{# A non-negative bigint from a list of expressions. DuckDB joins its arguments' hashes by XOR, so
   without the second hash an XOR of digests would cancel a value that comes twice. #}
{% macro silic_digest(values) %}
    {{- return(adapter.dispatch('silic_digest', 'silic')(values)) -}}
{% endmacro %}
{% macro default__silic_digest(values) -%}
    cast(hash(hash({{ values | join(', ') }})) >> 1 as bigint)
{%- endmacro %}

{# A word without its letter case and punctuation. Codes such as -1 and 1.1 stay as they are. #}
{% macro silic_plain(text) %}
    {{- return(adapter.dispatch('silic_plain', 'silic')(text)) -}}
{% endmacro %}
{% macro default__silic_plain(text) -%}
    if(
        regexp_matches({{ text }}, '\pL'),
        regexp_replace(lower({{ text }}), '[^\pL\pN]', '', 'g'),
        trim({{ text }})
    )
{%- endmacro %}

{% macro silic_date(days_since_1970) %}
    {{- return(adapter.dispatch('silic_date', 'silic')(days_since_1970)) -}}
{% endmacro %}
{% macro default__silic_date(days_since_1970) -%}
    (date '1970-01-01' + cast({{ days_since_1970 }} as integer))
{%- endmacro %}

{% macro silic_divide(whole, divisor) %}
    {{- return(adapter.dispatch('silic_divide', 'silic')(whole, divisor)) -}}
{% endmacro %}
{% macro default__silic_divide(whole, divisor) -%}
    (({{ whole }}) // {{ divisor }})
{%- endmacro %}

{% macro silic_shift_right(whole, bits) %}
    {{- return(adapter.dispatch('silic_shift_right', 'silic')(whole, bits)) -}}
{% endmacro %}
{% macro default__silic_shift_right(whole, bits) -%}
    ({{ whole }} >> {{ bits }})
{%- endmacro %}

{# Positions start at 1. #}
{% macro silic_item(list, position) %}
    {{- return(adapter.dispatch('silic_item', 'silic')(list, position)) -}}
{% endmacro %}
{% macro default__silic_item(list, position) -%}
    {{ list }}[{{ position }}]
{%- endmacro %}

{% macro silic_list(values) %}
    {{- return(adapter.dispatch('silic_list', 'silic')(values)) -}}
{% endmacro %}
{% macro default__silic_list(values) -%}
    list_value({{ values | join(', ') }})
{%- endmacro %}

{# One text from several values. `text` is the SQL for each, in which it is called `name`. #}
{% macro silic_spell_each(values, name, text) %}
    {{- return(adapter.dispatch('silic_spell_each', 'silic')(values, name, text)) -}}
{% endmacro %}
{% macro default__silic_spell_each(values, name, text) -%}
    array_to_string(list_transform({{ silic.silic_list(values) }}, lambda {{ name }}: {{ text }}), '')
{%- endmacro %}

{# In a select list: a row for each item. #}
{% macro silic_unnest(list) %}
    {{- return(adapter.dispatch('silic_unnest', 'silic')(list)) -}}
{% endmacro %}
{% macro default__silic_unnest(list) -%}
    unnest({{ list }})
{%- endmacro %}

{# Clock microseconds since 1970-01-01 00:00. #}
{% macro silic_microseconds(timestamp) %}
    {{- return(adapter.dispatch('silic_microseconds', 'silic')(timestamp)) -}}
{% endmacro %}
{% macro default__silic_microseconds(timestamp) -%}
    epoch_us({{ timestamp }})
{%- endmacro %}

{% macro silic_clock_time(seconds) %}
    {{- return(adapter.dispatch('silic_clock_time', 'silic')(seconds)) -}}
{% endmacro %}
{% macro default__silic_clock_time(seconds) -%}
    make_timestamp(({{ seconds }}) * 1000000)
{%- endmacro %}

{% macro silic_instant(seconds) %}
    {{- return(adapter.dispatch('silic_instant', 'silic')(seconds)) -}}
{% endmacro %}
{% macro default__silic_instant(seconds) -%}
    cast(to_timestamp({{ seconds }}) as timestamptz)
{%- endmacro %}

{% macro silic_length(list) %}
    {{- return(adapter.dispatch('silic_length', 'silic')(list)) -}}
{% endmacro %}
{% macro default__silic_length(list) -%}
    len({{ list }})
{%- endmacro %}
