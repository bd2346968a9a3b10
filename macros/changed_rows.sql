{# The two largest marts repeat the input's rows. When few people have changed, the gate replaces
   only theirs. int_silic__published says what the marts hold, and is written with them. #}

{# Update int_silic__published. If the marts can be patched, fill silic_changed and return true. #}
{% macro silic_find_changed_people(marts) %}
    {%- set published = this.incorporate(path={'identifier': 'int_silic__published'}) -%}
    {%- set is_whole = silic.silic_runs_every_stage() -%}
    {#- The facts shape the marts' columns. A build of some models vouches for nobody. -#}
    {%- set current -%}
        select person_id, {{ silic.silic_digest(['fingerprint', 'facts']) }} as digest
        from {{ ref('int_silic__done') }} cross join {{ ref('stg_silic__settings') }}
        where {{ is_whole }}
    {%- endset -%}
    {%- set can = namespace(patch=is_whole and not flags.FULL_REFRESH and silic.silic_existing(published.identifier)) -%}
    {%- for mart in marts if not silic.silic_existing(mart.alias, mart) -%}
        {%- set can.patch = false -%}
    {%- endfor -%}
    {%- if can.patch -%}
        {%- set can.patch = run_query(
            'create or replace temporary table silic_changed as select person_id from ' ~ published
            ~ ' as old full join (' ~ current ~ ') as new using (person_id) where old.digest is distinct from new.digest; '
            ~ 'select 2 * count(*) < (select count(*) from ' ~ published ~ ') from silic_changed'
        )[0][0] -%}
    {%- endif -%}
    {%- do run_query('create or replace table ' ~ published ~ ' as ' ~ current) -%}
    {{- return(can.patch) -}}
{% endmacro %}


{% macro silic_patch(mart) %}
    {%- do silic.silic_memo().update(is_patching=true) -%}
    {%- set rows = render(mart.raw_code) -%}
    {%- do silic.silic_memo().update(is_patching=false) -%}
    {%- do run_query(
        'delete from ' ~ mart.relation_name ~ ' where person_id is null or person_id in (from silic_changed); '
        ~ 'insert into ' ~ mart.relation_name ~ ' by name ' ~ rows
    ) -%}
{% endmacro %}


{# In such a mart: the rows of a relation that are to be written. #}
{% macro silic_changed_rows(relation) -%}
    {%- if silic.silic_memo().get('is_patching') -%}
        (from {{ relation }} where person_id is null or person_id in (from silic_changed))
    {%- else -%}
        {{ relation }}
    {%- endif -%}
{%- endmacro %}
