{# Every mart table calls this, so that none is replaced until every blocking test has passed. #}
{% macro silic_behind_the_gate() %}
    {%- do ref('int_silic__gate') -%}
{% endmacro %}


{# A mart, as a view names it: without the database, so that the file can be renamed or attached. #}
{% macro silic_mart(name) %}
    {%- set relation = ref(name) -%}
    {{- return(relation if relation is string else relation.include(database=false)) -}}
{% endmacro %}
