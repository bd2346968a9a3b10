{%- set is_paper = silic.silic_setting('preset') == 'paper' -%}

with observed as (
    select
        person_id,
        count(case when is_weekday then 1 end) as n_days,
        sum(n_trips) as n_trips,
        sum(case when is_weekday then n_trips else 0 end) as n_weekday_trips
    from {{ ref('int_silic__days') }}
    group by person_id
)

select
    people.person_id,
    cast(coalesce(observed.n_days, 0) as integer) as n_days,
    {%- for count in ['n_trips', 'n_weekday_trips'] %}
    cast(coalesce(observed.{{ count }}, 0) as bigint) as {{ count }},
    {%- endfor %}
    case
        when not (people.has_trips or people.has_points) then 'no_trips'
        when {{ 'not (people.is_primary or people.is_panel)' if is_paper else 'false' }}
            then 'not_primary'
        when not people.has_trips and observed.n_days is null then 'no_covered_days'
        when observed.n_days is null then 'no_usable_trips'
        when observed.n_days = 0 then 'no_weekday_trips'
        -- A survey's one-day diaries still train.
        when observed.n_days < {{ silic.silic_setting('min_days') or 1 }} and not people.is_panel
            then 'too_few_days'
        when not homes.has_home then 'no_home'
        else 'ok'
    end as status
from {{ ref('int_silic__people') }} as people
inner join {{ ref('int_silic__homes') }} as homes on people.person_id = homes.person_id
left join observed on people.person_id = observed.person_id
