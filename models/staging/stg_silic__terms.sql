with trip_terms as (
    select
        origin_purpose,
        dest_purpose,
        mode,
        count(*) as n_trips
    from {{ silic.silic_input('trips') }}
    group by origin_purpose, dest_purpose, mode
),

uses (kind, written, n_destinations) as (
    select
        'purpose' as kind,
        dest_purpose,
        n_trips
    from trip_terms
    {%- for kind, column, source in [
        ('purpose', 'origin_purpose', 'trip_terms'),
        ('mode', 'mode', 'trip_terms'),
        ('housing_type', 'housing_type', silic.silic_input('persons')),
        ('housing_type', 'housing_type', silic.silic_input('zones')),
    ] %}
    union all
    select distinct
        '{{ kind }}' as kind,
        {{ column }},
        0 as n_trips
    from {{ source }}
    {%- endfor %}
),

used as (
    select
        kind,
        written,
        {{ silic.silic_plain('written') }} as term,
        cast(sum(n_destinations) as bigint) as n_destinations
    from uses
    group by kind, written
),

{% for name, source in [('mapped', silic.silic_input('terms')), ('known', ref('silic_terms'))] %}
{{ name }} as (
    select
        kind,
        {{ silic.silic_plain('term') }} as plain_term,
        min(meaning) as meaning
    from {{ source }}
    group by kind, plain_term
),
{% endfor %}

resolved as (
    select
        used.*,
        coalesce(mapped.meaning, known.meaning) as meaning
    from used
    left join mapped on used.kind = mapped.kind and used.term = mapped.plain_term
    left join known on used.kind = known.kind and used.term = known.plain_term
)

select
    resolved.kind,
    resolved.written,
    resolved.meaning,
    activities.activity_code,
    resolved.meaning is null and coalesce(resolved.term, 'na') not in (
        'na', 'nan', 'null', 'unknown', 'missing', 'notstated', 'dontknow', 'refused'
    ) as is_unknown,
    resolved.n_destinations
from resolved
left join {{ ref('silic_activities') }} as activities
    on case when resolved.kind = 'purpose' then resolved.meaning end = activities.purpose
