{# The one way in: the table that the landing step made of an input. #}
{% macro silic_input(name) %}
    {%- set settings = ref('stg_silic__settings') -%}
    {%- set landed = api.Relation.create(settings.database, settings.schema, 'silic_input__' ~ name) -%}
    {{- return(landed | string) -}}
{% endmacro %}


{# A mapping that lasts for this build. `graph` is the one object that dbt shares among models. #}
{% macro silic_memo() %}
    {{- return(graph.setdefault('silic ' ~ invocation_id, {}) if execute and sqlmesh is not defined else {}) -}}
{% endmacro %}


{# What the landing step recorded, or none until it has run. A build asks hundreds of times. #}
{% macro silic_record() %}
    {%- set key, memo = ref('stg_silic__settings') | string, silic.silic_memo() -%}
    {%- if key not in memo -%}
        {#- The table of format 1 has no facts. -#}
        {%- for row in silic.silic_read('stg_silic__settings', '*') if 'facts' in row.keys() -%}
            {%- do memo.update({key: {'settings': fromjson(row['settings']), 'facts': fromjson(row['facts'])} }) -%}
        {%- endfor -%}
    {%- endif -%}
    {{- return(memo.get(key)) -}}
{% endmacro %}


{# A checked setting. #}
{% macro silic_setting(name) %}
    {%- set record = silic.silic_record() -%}
    {{- return(record.settings.get(name) if record else none) -}}
{% endmacro %}


{# What the landing step found: see Landed.facts. #}
{% macro silic_fact(name) %}
    {%- set record = silic.silic_record() -%}
    {{- return(record.facts[name] if record else {}) -}}
{% endmacro %}


{# The names of the columns that the user gave in an input, in their order. #}
{% macro silic_own_columns(name) %}
    {{- return(silic.silic_fact('own_columns').get(name, [])) -}}
{% endmacro %}


{# Whether an id is of the main input. Those of a separate survey start with a space. #}
{% macro silic_is_own(person_id) -%}
    {{ "coalesce(" ~ person_id ~ ", '') not like ' %'" if silic.silic_setting('panel_trips') else 'true' }}
{%- endmacro %}


{# Whether an LLM's answers take the place of the paper's unguided reward. #}
{% macro silic_is_guided() -%}
    {{ 'true' if silic.silic_setting('llm_init') or silic.silic_setting('llm_updates') else 'false' }}
{%- endmacro %}


{# Rows of a small model, for Jinja. There are none until it has been built. #}
{% macro silic_read(model_name, columns, clauses='') %}
    {%- set relation = ref(model_name) -%}
    {%- if not execute or load_relation(relation) is none -%}
        {{- return([]) -}}
    {%- endif -%}
    {{- return(run_query('select ' ~ columns ~ ' from ' ~ relation ~ ' ' ~ clauses).rows) -}}
{% endmacro %}


{# One of our tables that no ref may name, since it is built later or by a hook. None if absent. #}
{% macro silic_existing(name, beside=this) %}
    {{- return(adapter.get_relation(beside.database, beside.schema, name) if execute else none) -}}
{% endmacro %}
