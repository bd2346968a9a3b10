{#- Fewer people may agree by chance. -#}
{%- set enough = 5 -%}

with answers as (
    select * from {{ ref('int_silic__answers') }}
),

region as (
    select
        min(dest_lat) - 1 as south,
        max(dest_lat) + 1 as north,
        min(dest_lon) - 1 as west,
        max(dest_lon) + 1 as east
    from {{ ref('int_silic__legs') }}
    where {{ 'true' if silic.silic_setting('pois') else 'false' }}
),

tops as (
    select
        {%- set place = namespace(next=1) %}
        {%- for attribute, classes in silic.silic_attributes().items() %}
        {%- set items = [] %}
        {%- for class in classes %}
        {%- do items.append(silic.silic_item('probabilities', place.next + loop.index0)) %}
        {%- endfor %}
        {%- set place.next = place.next + classes | length %}
        case greatest({{ items | join(', ') }})
            {%- for class in classes %}
            when {{ items[loop.index0] }} then {{ silic.silic_text(class.name) }}
            {%- endfor %}
        end as top_{{ attribute }},
        {%- endfor %}
        cast(initial_theta as string) as initial_weights
    from answers
    where status = 'ok'
)

select
    1 as position,
    concat(
        'The LLM gave no valid answer for ', count(*), ' people (one fault: ',
        min(failure), '). They have the status llm_failed, and the next build asks again.'
    ) as warning
from answers
where status = 'llm_failed'
having count(*) > 0
union all
select
    2 as position,
    concat(count(*), ' people wait for the Batch API. Build again later to collect.') as warning
from answers
where status = 'llm_pending'
having count(*) > 0
union all
select
    -1 as position,
    'No home lies in any polygon of zones. Check that they cover the same region.' as warning
from {{ ref('int_silic__homes') }}
where {{ 'true' if silic.silic_fact('has_polygons') else 'false' }}
having count(*) > 0 and count(home_zone) = 0
union all
select
    0 as position,
    'No home is within 100 km of transit_stops. Check that they cover the same region.' as warning
from {{ ref('int_silic__homes') }}
having min(metres_to_a_stop) > 100000
union all
select
    -2 as position,
    'No place in pois is near the trips. Check that they cover the same region.' as warning
from {{ ref('stg_silic__landmarks') }} as pois
cross join region
where pois.purpose is not null
having
    not bool_or(
        pois.lat between region.south and region.north
        and pois.lon between region.west and region.east
    )
{%- for attribute in ['initial_weights'] + silic.silic_attributes() | list %}
{%- set column = attribute if loop.first else 'top_' ~ attribute %}
union all
select
    {{ 2 + loop.index }} as position,
    concat(
        'The LLM gave all ', count(*), ' people the same {{ attribute }}',
        {{ "''" if loop.first else "' (', min(" ~ column ~ "), ')'" }},
        '. Do not use its answers before you have measured them with silic evaluate.'
    ) as warning
from tops
having count({{ column }}) >= {{ enough }} and min({{ column }}) = max({{ column }})
{%- endfor %}
