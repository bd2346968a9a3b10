{# Raise the landing step's complaint. A Python model cannot, without a traceback. #}
{% macro silic_stop_on_landing_error() %}
    {%- for row in silic.silic_read('stg_silic__landing', 'error', 'where error is not null') -%}
        {{- exceptions.raise_compiler_error(row[0]) -}}
    {%- endfor -%}
{% endmacro %}


{# A few unknown or missing purposes are problems. Many would give everybody wrong days. #}
{% macro silic_stop_on_unknown_purposes() %}
    {%- set unknown = silic.silic_read(
        'stg_silic__terms',
        'written, n_destinations, sum(n_destinations) over () as n_unknown',
        'where is_unknown and n_destinations > 0 order by n_destinations desc, written limit 30'
    ) -%}
    {%- set total = silic.silic_read(
        'stg_silic__terms',
        'sum(n_destinations), sum(case when meaning is null then n_destinations else 0 end)'
    ) -%}
    {%- if unknown and unknown[0][2] * 10 > total[0][0] -%}
        {%- set mapping, counts = {}, [] -%}
        {%- for written, n_trips, _ in unknown -%}
            {%- do mapping.update({written: '?'}) -%}
            {%- do counts.append(written[:40] ~ ' (' ~ n_trips ~ ')') -%}
        {%- endfor -%}
        {{- exceptions.raise_compiler_error(
            'trips: column dest_purpose has unknown values in ' ~ unknown[0][2] ~ ' of '
            ~ total[0][0] ~ ' rows: ' ~ counts | join(', ') ~ '.\n'
            ~ 'Set silic_purposes (--purposes) to ' ~ tojson(mapping) ~ '\n'
            ~ 'with each ? one of: ' ~ silic.silic_purposes() | join(', ') ~ '.'
        ) -}}
    {%- elif total and total[0][1] * 2 > total[0][0] -%}
        {{- exceptions.raise_compiler_error(
            'trips: column dest_purpose is missing in ' ~ total[0][1] ~ ' of ' ~ total[0][0]
            ~ ' rows. Mark the trips to home and to work, and write other for the rest.'
        ) -}}
    {%- endif -%}
{% endmacro %}
