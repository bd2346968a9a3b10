{%- set day_start = silic.silic_day_start() -%}
{%- set purpose_groups = {
    'work': ['work'],
    'school': ['school'],
    'shopping': ['shopping'],
    'social_recreation': ['social', 'recreation'],
    'errand': ['personal_business', 'medical'],
    'escort': ['escort'],
} -%}

with days as (
    select * from {{ ref('int_silic__days') }}
    where is_weekday and {{ silic.silic_is_stale('person_id') }}
),

totals as (
    select
        person_id,
        fingerprint,
        count(*) as n_days,
        sum(n_trips) as n_trips,
        sum(cast(n_trips as bigint) * n_trips) as squared_trips,
        nullif(sum(n_measured_trips), 0) as n_measured_trips,
        sum(metres) as metres,
        sum(squared_metres) as squared_metres,
        nullif(sum(n_timed_trips), 0) as n_timed_trips,
        sum(travel_seconds) as travel_seconds,
        sum(squared_travel_seconds) as squared_travel_seconds,
        {%- for name, purposes in purpose_groups.items() %}
        sum(trips_to_{{ purposes | join(' + trips_to_') }})
            as {{ name }}_trips,
        {%- endfor %}
        -- The time from 03:00 to the first departure belongs to where the day began.
        {%- for code, place in [(0, 'home'), (1, 'work')] %}
        sum(seconds_at_{{ place }} + case
            when n_trips = 0 and substr(activities, 13, 1) = '{{ code }}' then 86400
            when first_activity = {{ code }} then second_of_first_departure - {{ day_start }}
            else 0
        end) as {{ place }}_seconds,
        {%- endfor %}
        nullif(count(second_of_first_departure), 0) as n_travel_days,
        sum(second_of_first_departure) as first_departures,
        sum(second_of_last_departure) as last_departures
    from days
    group by person_id, fingerprint
),

visits as (
    select
        person_id,
        count(*) as n_visits
    from {{ ref('int_silic__trips') }}
    where
        dest_place_id is not null and {{ silic.silic_is_stale('person_id') }}
        and {{ silic.silic_is_weekday(silic.silic_day_of('departure')) }}
    group by person_id, dest_place_id
),

-- Whole billionths keep the sum the same in any order.
entropies as (
    select
        person_id,
        ln(sum(n_visits))
        - sum(n_visits * cast(round(ln(n_visits) * 1e9) as bigint)) / 1e9 / sum(n_visits)
            as entropy
    from visits
    group by person_id
)

select
    totals.person_id,
    totals.fingerprint,
    cast(totals.n_days as integer) as n_days,
    {%- for name, unit, total, squares, count in [
        ('trip_miles', 1609.344, 'metres', 'squared_metres', 'n_measured_trips'),
        ('trips_per_day', 1, 'n_trips', 'squared_trips', 'n_days'),
        ('travel_minutes', 60, 'travel_seconds', 'squared_travel_seconds', 'n_timed_trips'),
    ] %}
    totals.{{ total }} / totals.{{ count }} / {{ unit }} as mean_{{ name }},
    round(sqrt(abs(
        totals.{{ squares }} / totals.{{ count }}
        - power(totals.{{ total }} / totals.{{ count }}, 2)
    )) / {{ unit }}, 6) as std_{{ name }},
    {%- endfor %}
    round(abs(entropies.entropy), 6) as destination_entropy,
    {%- for name in purpose_groups %}
    totals.{{ name }}_trips / nullif(totals.n_trips, 0) as {{ name }}_trip_share,
    {%- endfor %}
    totals.first_departures / totals.n_travel_days / 3600 as first_departure_hour,
    totals.last_departures / totals.n_travel_days / 3600 as last_departure_hour,
    totals.home_seconds / totals.n_days / 3600 as home_hours,
    totals.work_seconds / totals.n_days / 3600 as work_hours
from totals
left join entropies on totals.person_id = entropies.person_id
