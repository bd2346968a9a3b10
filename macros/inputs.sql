{# The one way in: the table that the landing step made of an input. #}
{% macro silic_input(name) %}
    {%- set settings = ref('stg_silic__settings') -%}
    {%- set landed = api.Relation.create(settings.database, settings.schema, 'silic_input__' ~ name) -%}
    {{- return(landed | string) -}}
{% endmacro %}


{# The names of the columns that the user gave in an input, in their order. #}
{% macro silic_own_columns(name) %}
    {%- set rows = silic.silic_read('stg_silic__settings', 'own_columns') -%}
    {{- return(fromjson(rows[0][0])[name] if rows else []) -}}
{% endmacro %}


{# Every silic_ var, known or not, without its prefix. With no input among them, the demo's. #}
{% macro silic_request() %}
    {%- set request = {} -%}
    {%- set given = adapter.config.vars.to_dict() -%}
    {%- for variables in [given, given.get('silic', {}), adapter.config.cli_vars] -%}
        {%- for name, value in variables.items() if name.startswith('silic_') -%}
            {#- Only a call such as ref() is rendered, so braces in a path stay text. -#}
            {%- set is_call = value is string
                and modules.re.match(' *[{][{] *(ref|source|env_var)[(]', value) -%}
            {%- do request.update({name[6:]: render(value) | trim if is_call else value}) -%}
        {%- endfor -%}
    {%- endfor -%}
    {#- A profile sees only the command line's vars. -#}
    {%- if request.get('database') and request.database | string != target.get('path') -%}
        {{- exceptions.raise_compiler_error(
            'silic_database is ' ~ request.database ~ ', but the profile opens ' ~ target.get('path')
            ~ '. Give silic_database with --vars, or set the environment variable SILIC_DATABASE.'
        ) -}}
    {%- endif -%}
    {%- do request.update({'database': target.get('path')}) -%}
    {%- if not (request.get('trips') or request.get('persons') or request.get('zones')) -%}
        {%- for name in ['trips', 'persons', 'zones'] if request.get(name) is none -%}
            {%- do request.update({name: ref('silic_synthetic_' ~ name) | string}) -%}
        {%- endfor -%}
    {%- endif -%}
    {{- return(request) -}}
{% endmacro %}


{# Rows of a small model, for Jinja. There are none until it has been built. #}
{% macro silic_read(model_name, columns, clauses='') %}
    {%- set relation = ref(model_name) -%}
    {%- if not execute or load_relation(relation) is none -%}
        {{- return([]) -}}
    {%- endif -%}
    {{- return(run_query('select ' ~ columns ~ ' from ' ~ relation ~ ' ' ~ clauses).rows) -}}
{% endmacro %}
