{# Add a row to silic_runs, the one table that builds add to and never replace. #}
{% macro silic_record_run(beside, row) %}
    {%- set runs = api.Relation.create(beside.database, beside.schema, 'silic_runs') -%}
    {%- do run_query('create table if not exists ' ~ runs ~ ' (
        started_at timestamp, finished_at timestamp default (now() at time zone \'UTC\'), error text,
        format_version integer, silic_version text, model_version text, settings text,
        classes text, llm_cache text, warnings text, n_labelled bigint, n_people bigint, n_recomputed bigint,
        n_trips bigint, n_inferred_trips bigint, n_points bigint, n_problems bigint,
        n_unconverged bigint
    ); insert into ' ~ runs ~ ' by name ' ~ row) -%}
{% endmacro %}


{# Record a build that read its inputs and then failed. #}
{% macro silic_record_failure(results) %}
    {%- set ours = results | selectattr('node.package_name', 'eq', 'silic') | list if target.type == 'duckdb' else [] -%}
    {%- set built = ours | selectattr('status', 'eq', 'success') | map(attribute='node') | list -%}
    {%- set failures = ours | selectattr('status', 'in', ['error', 'fail']) | list -%}
    {%- if failures and not built | selectattr('name', 'eq', 'int_silic__gate') | list -%}
        {%- for settings in built if settings.name == 'stg_silic__settings' -%}
            {%- do silic.silic_record_run(
                settings,
                'select started_at, silic_version, model_version, settings, llm_cache, '
                ~ silic.silic_text(failures[0].node.name ~ ' failed') ~ ' as error from ' ~ settings.relation_name
            ) -%}
        {%- endfor -%}
    {%- endif -%}
{% endmacro %}
