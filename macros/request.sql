{# Every silic_ var, known or not, without its prefix. #}
{% macro silic_request() %}
    {%- set request = {'package_version': '0.4.0'} -%}
    {%- if sqlmesh is defined -%}
        {%- set sources = [fromjson(var('sqlmesh_settings'))] -%}
    {%- else -%}
        {%- set given = adapter.config.vars.to_dict() -%}
        {%- set sources = [given, given.get('silic', {}), adapter.config.cli_vars] -%}
    {%- endif -%}
    {%- for variables in sources -%}
        {%- for name, value in variables.items() if name.startswith('silic_') -%}
            {#- Only a call such as ref() is rendered, so braces in a path stay text. -#}
            {%- set is_call = value is string
                and modules.re.match(' *[{][{] *(ref|source|env_var)[(]', value) -%}
            {%- do request.update({name[6:]: render(value) | trim if is_call else value}) -%}
        {%- endfor -%}
    {%- endfor -%}
    {%- if request.get('engine', 'duckdb') != target.type -%}
        {{- exceptions.raise_compiler_error(
            'silic runs on DuckDB, and on Spark through silic run --engine spark.'
        ) if execute -}}
    {%- elif target.type == 'duckdb' and sqlmesh is not defined -%}
        {#- A profile sees only the command line's vars. -#}
        {%- if request.get('database') and request.database | string != target.path -%}
            {{- exceptions.raise_compiler_error(
                'silic_database is ' ~ request.database ~ ', but the profile opens ' ~ target.path
                ~ '. Give silic_database with --vars, or set the environment variable SILIC_DATABASE.'
            ) -}}
        {%- endif -%}
        {%- do request.update({'database': target.path}) -%}
    {%- endif -%}
    {%- if invocation_args_dict.get('selector') == 'evaluate' -%}
        {%- do request.update({'evaluate': true}) -%}
    {%- endif -%}
    {%- do request.update({'has_demo': sqlmesh is defined or target.profile_name == 'silic'}) -%}
    {{- return(request) -}}
{% endmacro %}
