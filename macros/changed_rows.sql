{# The largest marts have `by_person` in their meta. When few people have changed, the gate replaces
   only their rows. int_silic__published says what the marts hold, and is written with them. #}

{# What each person's rows in these marts should be. The facts shape the columns. With the last
   build's record and the row counts, marts that anything else has written match nobody. #}
{% macro silic_people_to_publish(marts) %}
    {%- set seals = ['(select string_agg(cast(last as text)) from ' ~ silic.silic_mart('silic_build') ~ ' as last)'] -%}
    {%- for mart in marts -%}
        {%- do seals.append('(select count(*) from ' ~ mart.relation_name ~ ')') -%}
    {%- endfor -%}
    select person_id, {{ silic.silic_digest(['done.fingerprint', 'seal', 'guided.digest']) }} as digest
    from {{ ref('int_silic__done') }} as done
    left join (
        select person_id, hash(cast(answers as text)) as digest
        from {{ ref('int_silic__answers') }} as answers
        where {{ silic.silic_is_guided() }}
    ) as guided using (person_id)
    cross join (select hash(concat_ws(' ', facts, {{ seals | join(', ') }})) as seal from {{ ref('stg_silic__settings') }})
    -- A build of some models vouches for nobody.
    where {{ silic.silic_runs_every_stage() }}
{% endmacro %}


{# Whether the marts can be patched. If so, the table silic_changed lists the people. #}
{% macro silic_find_changed_people(marts) %}
    {%- set published = silic.silic_existing('int_silic__published') -%}
    {%- for mart in marts + [graph.nodes['model.silic.silic_build']] if not silic.silic_existing(mart.alias, mart) -%}
        {{- return(false) -}}
    {%- endfor -%}
    {%- if not published or flags.FULL_REFRESH -%}
        {{- return(false) -}}
    {%- endif -%}
    {%- set is_few -%}
        create or replace temporary table silic_changed as
        select person_id
        from {{ published }} as old full join ({{ silic.silic_people_to_publish(marts) }}) as new using (person_id)
        where old.digest is distinct from new.digest;
        select 2 * count(*) < (select count(*) from {{ published }}) from silic_changed
    {%- endset -%}
    {{- return(run_query(is_few)[0][0]) -}}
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
