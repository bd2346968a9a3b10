{# A working table or view. dbt-duckdb's own materializations also look after indexes, foreign keys
   and backups, in a dozen queries that take longer than a small model does. #}
{% materialization silic_working, adapter='duckdb', supported_languages=['sql', 'python'] %}
    {%- set relation = this.incorporate(type=model.config.meta.get('kind', 'table')) -%}
    {%- set existing = load_cached_relation(this) -%}
    {%- if existing -%}
        {% call statement('drop') %}drop {{ existing.type }} if exists {{ existing }}{% endcall %}
    {%- endif -%}
    {% call statement('main', language=model.language) -%}
        {%- if model.language == 'python' -%}
            {{- create_table_as(false, relation, compiled_code, 'python') }}
        {%- else -%}
            create {{ relation.type }} {{ relation }} as {{ compiled_code }}
        {%- endif -%}
    {%- endcall %}
    {{ run_hooks(post_hooks) }}
    {% do adapter.commit() %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}
