{# Every mart table calls this, so that none is replaced until every blocking test has passed. #}
{% macro silic_behind_the_gate() %}
    {%- do ref('int_silic__gate') -%}
{% endmacro %}


{# A mart, as a view names it: without the database, so that the file can be renamed or attached. #}
{% macro silic_mart(name) %}
    {%- set relation = ref(name) -%}
    {{- return(relation if relation is string else relation.include(database=false)) -}}
{% endmacro %}


{# A select list of these columns of one table. #}
{% macro silic_columns(table, names) -%}
    {%- for name in names -%}
        {{ table }}.{{ silic.silic_name(name) }}{{ ', ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}


{# dbt replaces the marts one by one. Until the last, `silic_build` must not vouch for them. #}
{% macro silic_withdraw_build() %}
    {%- set last = adapter.get_relation(this.database, this.schema, 'silic_build') if execute -%}
    {{- 'delete from ' ~ last if last -}}
{% endmacro %}
