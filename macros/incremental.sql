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


{% macro silic_withdraw_stale_people(people) %}
    {%- set done = silic.silic_existing('int_silic__done') -%}
    {%- if done and target.type == 'duckdb' -%}
        delete from {{ done }} where person_id not in (select person_id from {{ people }} where not is_stale)
    {%- endif -%}
{% endmacro %}


{# The condition that a person's rows are to be worked out. #}
{% macro silic_is_stale(person_id) -%}
    {%- do ref('int_silic__people') -%}
    {%- if silic.silic_record() and silic.silic_read('int_silic__people', '1', 'where not is_stale limit 1') -%}
        {{ person_id }} in (select person_id from {{ ref('int_silic__people') }} where is_stale)
    {%- else -%}
        true
    {%- endif -%}
{%- endmacro %}


{# The model gives the stale people's rows. They replace those of everybody who is not kept. #}
{% materialization silic_by_person, adapter='duckdb', supported_languages=['sql', 'python'] %}
    {%- set table = this.incorporate(type='table') -%}
    {%- set people = silic.silic_existing('int_silic__people') -%}
    {%- set keeps_some, has_stale = run_query('select bool_or(not is_stale), bool_or(is_stale) from ' ~ people)[0] -%}
    {%- set withdraw -%}
        delete from {{ table }}
        where person_id is null or person_id not in (select person_id from {{ people }} where not is_stale)
    {%- endset -%}
    {#- Without int_silic__people, nothing has yet said that these people's rows will change. -#}
    {%- if 'model.silic.int_silic__people' not in selected_resources -%}
        {%- do run_query(silic.silic_withdraw_stale_people(people) | trim or 'select 1') -%}
    {%- endif -%}

    {%- if has_stale or not keeps_some or model.config.meta.get('has_rows_of_nobody') -%}
        {%- set fresh = table.incorporate(path={'identifier': table.identifier ~ '__dbt_tmp'}) -%}
        {% call statement('main', language=model.language) -%}
            {{- silic.silic_replace(fresh if keeps_some else table, compiled_code) }}
        {%- endcall %}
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
