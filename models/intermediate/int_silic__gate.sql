{#- The gate runs the marts' SQL, so it comes after all that they read. -#}
{% for model_name in [
    'done', 'days', 'features', 'homes', 'places', 'stays', 'answers', 'usage',
    'zone_demographics', 'travel_by_group', 'evaluation', 'zone_shapes',
] %}
{%- do ref('int_silic__' ~ model_name) -%}
{% endfor %}
{%- set is_own = silic.silic_is_own('person_id') -%}
{%- set warnings = silic.silic_read('int_silic__warnings', 'warning', 'order by position') -%}
{%- set warnings = warnings | map('first') | join('\n') -%}
{%- set is_paper = silic.silic_setting('preset') -%}

select
    nullif({{ silic.silic_text(warnings) }}, '') as warnings,
    coalesce(
        (
            select max(model_version) from {{ ref('int_silic__predictions') }}
            where method = 'panel'
        ),
        (select model_version from {{ ref('stg_silic__settings') }})
    ) as model_version,
    (
        select count(*) from {{ ref('int_silic__population') }}
        where has_label
    ) as n_labelled,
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
    ) - (
        select count(*) from {{ ref('int_silic__stays') }}
        where arrival = 'unknown'
    ) as n_inferred_trips,
    (select count(*) from {{ silic.silic_input('points') }}) as n_points,
    (select count(*) from {{ ref('int_silic__problems') }}) as n_problems,
    (
        select count(*) from {{ ref('int_silic__rewards') }}
        -- The paper's own steps are not expected to converge.
        where not converged and {{ "reward_model = 'hourly'" if is_paper else 'true' }}
    ) as n_unconverged
