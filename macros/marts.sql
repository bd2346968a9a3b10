{# dbt commits one model at a time, so a build that was killed among the marts would leave a mix.
   On DuckDB the gate therefore runs every mart's SQL itself, in its own transaction. #}
{% macro silic_publish() %}
    {%- if execute -%}
        {%- set marts = graph.nodes.values() | selectattr('config.materialized', 'eq', 'silic_mart') | list -%}
        {%- set by_person = marts | selectattr('config.meta.by_person', 'defined') | list -%}
        {%- set patched = by_person if marts and silic.silic_find_changed_people(by_person) else [] -%}
        {%- for mart in patched -%}
            {%- do silic.silic_patch(mart) -%}
        {%- endfor -%}
        {%- for kind in ['table', 'view'] -%}
            {%- for mart in marts if mart.config.meta.get('kind', 'table') == kind and mart not in patched -%}
                {#- An evaluation is costly, and stands until the next. -#}
                {%- set keeps = mart.name == 'evaluation' and not silic.silic_setting('evaluate') -%}
                {%- do run_query(
                    'create ' ~ ('table if not exists ' if keeps else 'or replace ' ~ kind ~ ' ')
                    ~ mart.relation_name ~ ' as ' ~ render(mart.raw_code)
                ) -%}
            {%- endfor -%}
        {%- endfor -%}
        {%- if marts -%}
            {%- do run_query(
                'create or replace table ' ~ silic.silic_beside('int_silic__published')
                ~ ' as ' ~ silic.silic_people_to_publish(by_person)
            ) -%}
            {%- do silic.silic_record_run(this, 'select * from ' ~ silic.silic_mart('silic_build')) -%}
        {%- endif -%}
    {%- endif -%}
{% endmacro %}


{# The gate has written the mart. What is left is whatever a user has configured for it. #}
{% materialization silic_mart, adapter='duckdb' %}
    {%- set relation = this.incorporate(type=model.config.meta.get('kind', 'table')) -%}
    {%- if 'model.silic.int_silic__gate' not in selected_resources and not load_cached_relation(this) -%}
        {{- exceptions.raise_compiler_error('The marts are written together. Select +' ~ model.name ~ '.') -}}
    {%- endif -%}
    {% do store_raw_result('main', message='by the gate', code='OK', rows_affected=none) %}
    {{ run_hooks(post_hooks) }}
    {% do persist_docs(relation, model) %}
    {% do adapter.commit() %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}


{# Every mart table calls this, so that none is replaced until every blocking test has passed. #}
{% macro silic_gate() %}
    {{- return(this if this.identifier == 'int_silic__gate' else ref('int_silic__gate')) -}}
{% endmacro %}


{# A mart, as a view names it: without the database, so that the file can be renamed or attached. #}
{% macro silic_mart(name) %}
    {%- if this.identifier == 'int_silic__gate' -%}
        {%- set mart = graph.nodes['model.silic.' ~ name] -%}
        {{- return(api.Relation.create(mart.database, mart.schema, mart.alias).include(database=false)) -}}
    {%- endif -%}
    {%- set relation = ref('silic', name) -%}
    {{- return(relation if relation is string else relation.include(database=false)) -}}
{% endmacro %}


{# A select list of these columns of one table. #}
{% macro silic_columns(table, names) -%}
    {%- for name in names -%}
        {{ table }}.{{ silic.silic_name(name) }}{{ ', ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{# An input's rows, each with its person's predictions. #}
{% macro silic_enriched(rows) %}
select
    given.*,
    if(given.person_id is null, 'no_person_id', people.status) as status,
    {{ silic.silic_columns('people', silic.silic_prediction_columns()) }}
from {{ silic.silic_mart(rows) }} as given
left join {{ silic.silic_mart('person_attributes') }} as people
    on given.person_id = people.person_id
{% endmacro %}
