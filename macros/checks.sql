{# Raise a Python model's complaint. The model itself cannot, without a traceback. #}
{% macro silic_stop_on_error() %}
    {%- if execute and target.type == 'duckdb' -%}
        {%- set error = run_query("select cast(getvariable('silic_error') as text)").rows[0][0] -%}
        {%- if error -%}
            {%- do run_query('reset variable silic_error') -%}
            {{- exceptions.raise_compiler_error(error) -}}
        {%- endif -%}
    {%- endif -%}
{% endmacro %}


{# A few unknown purposes are problems, and many would give everybody wrong days. Missing ones can
   be inferred only around a known home. #}
{% macro silic_stop_on_unknown_purposes() %}
    {%- set unknown = silic.silic_read(
        'stg_silic__terms',
        'written, n_destinations, sum(n_destinations) over () as n_unknown',
        'where is_unknown and n_destinations > 0 order by n_destinations desc, written limit 30'
    ) -%}
    {%- set total = silic.silic_read(
        'stg_silic__terms',
        'sum(n_destinations), sum(case when meaning is null then n_destinations else 0 end), '
        ~ "sum(case when meaning = 'home' then n_destinations else 0 end)"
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
    {%- elif total and total[0][0] and total[0][1] * 2 > total[0][0] and not total[0][2] and not silic.silic_fact('has_coordinates') -%}
        {{- exceptions.raise_compiler_error(
            'trips: column dest_purpose is missing in ' ~ total[0][1] ~ ' of ' ~ total[0][0]
            ~ ' rows. Mark at least the trips to home, or add origin_lat, origin_lon, dest_lat and dest_lon.'
        ) -}}
    {%- endif -%}
{% endmacro %}
