{# A large join, sort or sum spills to disk, and then takes up to four times as long a row. So a
   person stage with `in_slices` in its meta takes its people one range of ids at a time. DuckDB
   pushes each range down to the tables. #}

{# The number of ranges. Where there are several, the variable silic_edges bounds them. #}
{% macro silic_cut_people() %}
    {%- set memo, people = silic.silic_memo(), silic.silic_beside('int_silic__people') -%}
    {%- if 'n_slices' not in memo -%}
        {%- set legs = silic.silic_beside('int_silic__legs') -%}
        {%- set stale = ' semi join (from ' ~ people ~ ' where is_stale) using (person_id)' if memo.keeps_some -%}
        {%- set n_trips = run_query('select count(*) from ' ~ legs ~ stale)[0][0] | int -%}
        {#- Each range reads every id, so their number has a cap. The var is for tests. -#}
        {%- do memo.update(n_slices=[n_trips // var('_silic_slice_trips', 3500000) + 1, 32] | min) -%}
    {%- endif -%}
    {%- if memo.n_slices > 1 -%}
        {#- In a variable, no id reaches dbt's logs. -#}
        {%- do run_query(
            "set variable silic_edges = (select [''] || quantile_disc(person_id, [k / {0} for k in range(1, {0} + 1)])".format(memo.n_slices)
            ~ ' from ' ~ people ~ ' where is_stale)'
        ) -%}
    {%- endif -%}
    {{- return(memo.n_slices) -}}
{% endmacro %}


{# A query's rows for one of those ranges, counted from 1. #}
{% macro silic_slice(query, number) -%}
    from ({{ query }}
    ) where person_id > getvariable('silic_edges')[{{ number }}] and person_id <= getvariable('silic_edges')[{{ number + 1 }}]
{%- endmacro %}
