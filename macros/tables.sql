{# A working table or view. dbt-duckdb's own materializations also look after indexes, foreign keys
   and backups, in a dozen queries that take longer than a small model does. #}
{% materialization silic_working, adapter='duckdb', supported_languages=['sql', 'python'] %}
    {%- set relation = this.incorporate(type=model.config.meta.get('kind', 'table')) -%}
    {#- One statement needs no transaction, unless hooks go with it. -#}
    {% call statement('main', auto_begin=post_hooks | length > 0, language=model.language) -%}
        {{- silic.silic_replace(relation, compiled_code) }}
    {%- endcall %}
    {{ run_hooks(post_hooks) }}
    {% do adapter.commit() %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}


{# The code that puts a model's rows in a relation. Whatever would be in its way is dropped now. #}
{% macro silic_replace(relation, code) -%}
    {%- set existing = load_cached_relation(relation) -%}
    {%- set is_python = model.language == 'python' -%}
    {%- if existing and (is_python or existing.type != relation.type) -%}
        {%- call statement('drop') %}drop {{ existing.type }} if exists {{ existing }}{% endcall -%}
    {%- endif -%}
    {%- if is_python -%}
        {{ py_write_table(false, relation, code, table_options='') }}
    {%- else -%}
        create or replace {{ relation.type }} {{ relation }} as {{ code }}
    {%- endif -%}
{%- endmacro %}


{# A working table in this model's schema, for a hook or materialization, which cannot call ref. #}
{% macro silic_beside(name) %}
    {{- return(this.incorporate(path={'identifier': name}, type='table')) -}}
{% endmacro %}
