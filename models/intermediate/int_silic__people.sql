{%- set done = silic.silic_done() -%}
{%- set context = silic.silic_context_columns() -%}

with {% for input, time in [('trips', 'depart_time'), ('points', 'tracked_at')] %}{{ input }} as (
    {#- A row's digest leaves out how its times were spelt, which the enriched tables keep. #}
    {%- set spelt = silic.silic_fact('spelt_times').get(input, []) %}
    select
        person_id,
        bool_or(not {{ silic.silic_is_impossible(time) }}) as has_times,
        bit_xor({{ silic.silic_digest(['row_digest', 'row_ordinal'] + spelt) }}) as digest
    from {{ silic.silic_input(input) }}
    where person_id is not null
    group by person_id
),

{% endfor -%}

everybody as (
    select person_id from trips
    union
    select person_id from points
    union
    select person_id from {{ ref('stg_silic__persons') }}
    where person_id is not null
),

described as (
    select
        everybody.person_id,
        not {{ silic.silic_is_own('everybody.person_id') }} as is_panel,
        trips.digest is not null and (points.digest is null or coalesce(trips.has_times, false))
            as has_trips,
        points.digest is not null as has_points,
        persons.row_digest as persons_row_digest,
        persons.household_id,
        persons.is_primary,
        case when persons.weight between 0 and 1e12 then persons.weight end as weight,
        {{ silic.silic_columns('persons', ['home_zone', 'home_lat', 'home_lon'] + context) }},
        {{ silic.silic_digest(
            ['settings.settings_digest', 'trips.digest', 'points.digest']
            + ['persons.is_primary', 'persons.home_zone', 'persons.home_lat', 'persons.home_lon']
            + (context | map('replace', '', 'persons.', 1) | list)
            + (context | map('replace', '', 'zones.', 1) | list)
        ) }} as fingerprint
    from everybody
    cross join {{ ref('stg_silic__settings') }} as settings
    left join trips on everybody.person_id = trips.person_id
    left join points on everybody.person_id = points.person_id
    left join {{ ref('stg_silic__persons') }} as persons
        on everybody.person_id = persons.person_id and persons.left_out is null
    left join {{ ref('stg_silic__zones') }} as zones
        on persons.home_zone = zones.zone_id and zones.left_out is null
)

select
    described.*,
    {{ 'done.person_id is null' if done else 'true' }} as is_stale
from described
{% if done -%}
left join {{ done }} as done
    on described.person_id = done.person_id and described.fingerprint = done.fingerprint
{%- endif %}
