{# A person stage works only on the people whose fingerprint is not in int_silic__done.

   A stale person leaves that table before any stage starts, and comes back after the last. So
   whenever a build ends, each of its rows vouches for that person's rows in every stage. #}

{# The last build's int_silic__done, if its people's rows can be kept. #}
{% macro silic_done() %}
    {%- set done = silic.silic_existing('int_silic__done') if sqlmesh is not defined else none -%}
    {%- set stages = graph.nodes.values() | selectattr('config.materialized', 'eq', 'silic_by_person') | list if done else [] -%}
    {%- for stage in stages if not silic.silic_existing(stage.alias, stage) -%}
        {{- return(none) -}}
    {%- endfor -%}
    {{- return(done if stages and not flags.FULL_REFRESH else none) -}}
{% endmacro %}


{# A build of only some models may have left a stale person's rows as they were. #}
{% macro silic_runs_every_stage() %}
    {%- if execute and sqlmesh is not defined -%}
        {%- for node in graph.nodes.values() if node.package_name == 'silic' and node.resource_type == 'model' -%}
            {%- if '_silic__' in node.name and node.unique_id not in selected_resources -%}
                {{- return(false) -}}
            {%- endif -%}
        {%- endfor -%}
    {%- endif -%}
    {{- return(true) -}}
{% endmacro %}


{# The condition that a row is of nobody whose results are kept. #}
{% macro silic_is_not_kept() -%}
    person_id is null
    or person_id not in (select person_id from {{ silic.silic_beside('int_silic__people') }} where not is_stale)
{%- endmacro %}


{# Take the stale people out of int_silic__done, once a build, and note who there is to work on. #}
{% macro silic_withdraw_stale_people() %}
    {%- if execute and target.type == 'duckdb' and 'has_stale' not in silic.silic_memo() -%}
        {%- set done = silic.silic_existing('int_silic__done') -%}
        {%- set query -%}
            {% if done %}delete from {{ done }} where {{ silic.silic_is_not_kept() }};{% endif %}
            select bool_or(not is_stale), bool_or(is_stale) from {{ silic.silic_beside('int_silic__people') }}
        {%- endset -%}
        {%- set keeps_some, has_stale = run_query(query)[0] -%}
        {%- do silic.silic_memo().update(keeps_some=keeps_some, has_stale=has_stale) -%}
    {%- endif -%}
{% endmacro %}


{# The condition that a person's rows are to be worked out. Only dbt on DuckDB keeps any. #}
{% macro silic_is_stale(person_id) -%}
    {%- set people = ref('int_silic__people') -%}
    {%- if target.type == 'duckdb' and sqlmesh is not defined and silic.silic_memo().get('keeps_some', true) -%}
        {{ person_id }} in (select person_id from {{ people }} where is_stale)
    {%- else -%}
        true
    {%- endif -%}
{%- endmacro %}


{# The model gives the stale people's rows. They replace those of everybody who is not kept. #}
{% materialization silic_by_person, adapter='duckdb', supported_languages=['sql', 'python'] %}
    {%- set table = this.incorporate(type='table') -%}
    {#- A build of some models may have left out int_silic__people, whose hook does this. -#}
    {%- do silic.silic_withdraw_stale_people() -%}
    {%- set keeps_some, has_stale = silic.silic_memo().keeps_some, silic.silic_memo().has_stale -%}
    {%- set withdraw = 'delete from ' ~ table ~ ' where ' ~ silic.silic_is_not_kept() -%}

    {%- if has_stale or not keeps_some or model.config.meta.get('has_rows_of_nobody') -%}
        {%- set fresh = silic.silic_beside(table.identifier ~ '__dbt_tmp') -%}
        {%- set written = fresh if keeps_some else table -%}
        {%- set n_slices = silic.silic_cut_people() if model.config.meta.get('in_slices') else 1 -%}
        {#- A Python model goes through the slices itself. -#}
        {%- set is_sliced = n_slices > 1 and model.language == 'sql' -%}
        {% call statement('main', language=model.language) -%}
            {{- silic.silic_replace(written, silic.silic_slice(compiled_code, 1) if is_sliced else compiled_code) }}
        {%- endcall %}
        {%- for number in range(2, n_slices + 1) if is_sliced -%}
            {%- do run_query('insert into ' ~ written ~ ' ' ~ silic.silic_slice(compiled_code, number)) -%}
        {%- endfor %}
        {{ run_hooks(post_hooks) }}
        {%- if keeps_some -%}
            {% call statement('merge') %}
                {{ withdraw }}; insert into {{ table }} by name from {{ fresh }}; drop table {{ fresh }}
            {% endcall %}
        {%- endif -%}
    {%- else -%}
        {% call statement('main', auto_begin=false) %}{{ withdraw }}{% endcall %}
    {%- endif -%}
    {% do adapter.commit() %}
    {{ return({'relations': [table]}) }}
{% endmaterialization %}
