{%- set is_primary = "statuses.status not in ('no_trips', 'not_primary')" -%}
{%- set is_labelled = is_primary ~ ' and labels.person_id is not null' -%}

{%- for name, condition, trips in [
    ('with travel', "statuses.status != 'no_trips'", 'n_trips'),
    ('household representatives', is_primary, 'n_trips'),
    ('with labels', is_labelled, 'n_trips'),
    ('weekdays only', is_labelled ~ ' and statuses.n_days > 0', 'n_weekday_trips'),
    ('enough days', is_labelled ~ " and statuses.status = 'ok'", 'n_weekday_trips'),
] %}
{{ 'union all' if not loop.first }}
select
    {{ loop.index }} as position,
    '{{ name }}' as name,
    count(*) as n_people,
    cast(coalesce(sum(statuses.{{ trips }}), 0) as bigint) as n_trips
from {{ ref('int_silic__statuses') }} as statuses
left join {{ ref('int_silic__labels') }} as labels on statuses.person_id = labels.person_id
where {{ condition }} and {{ silic.silic_is_own('statuses.person_id') }}
{%- endfor %}
