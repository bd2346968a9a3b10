{#- The gate runs the marts' SQL, so it comes after all that they read. -#}
{% for model_name in [
    'done', 'days', 'features', 'homes', 'places', 'stays', 'answers', 'usage',
    'zone_demographics', 'travel_by_group', 'evaluation', 'zone_shapes',
] %}
{%- do ref('int_silic__' ~ model_name) -%}
{% endfor %}
{%- set is_own = silic.silic_is_own('person_id') -%}
{%- set warnings = silic.silic_read('int_silic__warnings', 'warning', 'order by position') -%}

select
    {{ silic.silic_text(warnings | map('first') | join('\n')) if warnings else 'cast(null as string)' }}
        as warnings,
    (select count(*) from {{ ref('int_silic__predictions') }}) as n_people,
    (
        select count(*) from {{ ref('int_silic__people') }}
        where is_stale and not is_panel
    ) as n_recomputed,
    (
        select count(*) from {{ silic.silic_input('trips') }}
        where {{ is_own }}
    ) + (
        select count(*) from {{ ref('int_silic__stays') }}
        where arrival in ('tracked', 'sparse')
    ) as n_trips,
    (
        select count(*) from {{ ref('int_silic__places') }}
        where is_inferred and number > 0 and {{ is_own }}
    ) as n_inferred_trips,
    (select count(*) from {{ silic.silic_input('points') }}) as n_points,
    (select count(*) from {{ ref('int_silic__problems') }}) as n_problems,
    (
        select count(*) from {{ ref('int_silic__rewards') }}
        -- The paper's own steps are not expected to converge.
        where not converged and {{ "reward_model = 'hourly'" if silic.silic_setting('preset') else 'true' }}
    ) as n_unconverged
