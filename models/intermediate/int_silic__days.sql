{%- set day_start = silic.silic_day_start() -%}
{%- set features = silic.silic_day_features() -%}
{%- set hours = [] -%}
{%- for hour in range(24) %}{% do hours.append('untouched_hour + moved_' ~ hour) %}{% endfor -%}

{%- set columns = [
    'person_id', 'trip_number', 'departure', 'next_departure', 'travel_seconds', 'metres', 'mode',
    'dest_purpose', 'dest_activity', 'previous_activity', 'is_inferred', 'is_detected',
] | join(', ') -%}

with listed as (
    select
        person_id,
        {{ silic.silic_unnest('days') }} as covered_day
    from {{ ref('int_silic__traces') }}
),

covered as (
    select
        person_id,
        covered_day.day_number,
        covered_day.stay_number
    from listed
),

-- A trip before 03:00 shapes the hours of its own date, but counts as a trip of the day before.
placed as (
    select
        {{ columns }},
        {{ silic.silic_divide('departure', 86400) }} as day_number
    from {{ ref('int_silic__trips') }}
    where {{ silic.silic_is_stale('person_id') }}
    union all
    select
        {{ columns }},
        {{ silic.silic_divide('departure', 86400) }} - 1 as day_number
    from {{ ref('int_silic__trips') }}
    where departure % 86400 < {{ day_start }} and {{ silic.silic_is_stale('person_id') }}
    union all
    -- A day that points cover is marked by a last trip that goes nowhere and counts for nothing.
    select
        covered.person_id,
        2147483647 as trip_number,
        cast(covered.day_number as bigint) * 86400 as departure,
        null as next_departure,
        null as travel_seconds,
        null as metres,
        null as mode,
        null as dest_purpose,
        cast(activities.activity_code as tinyint) as dest_activity,
        cast(activities.activity_code as tinyint) as previous_activity,
        false as is_inferred,
        null as is_detected,
        covered.day_number
    from covered
    inner join {{ ref('int_silic__places') }} as places
        on covered.person_id = places.person_id and covered.stay_number = places.number
    inner join {{ ref('silic_activities') }} as activities on places.purpose = activities.purpose
),

timed as (
    select
        *,
        departure - day_number * 86400 as second,
        {{ silic.silic_hour_slot('dest_activity') }}
        - {{ silic.silic_hour_slot('previous_activity') }} as change,
        least(next_departure, (day_number + 1) * 86400 + {{ day_start }})
        - departure - coalesce(travel_seconds, 0) as stay_seconds,
        departure - day_number * 86400 >= {{ day_start }} as is_own
    from placed
),

-- Blanking the trips that count for the day before spares each sum below a second condition.
counted as (
    select
        person_id,
        day_number,
        second,
        change,
        cast(trip_number as bigint) * 8 + previous_activity as number_and_origin,
        dest_activity,
        previous_activity,
        is_inferred,
        is_detected is null or (is_own and not is_detected) as makes_day,
        greatest(stay_seconds, 0) as stay_seconds,
        {%- for column in ['second', 'dest_purpose', 'mode', 'travel_seconds', 'metres'] %}
        case when is_own then {{ column }} end as own_{{ column }},
        {%- endfor %}
        is_own and dest_activity = 1 and previous_activity != 1 as is_commute
    from timed
),

summed as (
    select
        person_id,
        day_number,
        min(number_and_origin) % 8 as midnight_activity,
        -- From its departure on, a trip moves each hour's seconds from one slot to another.
        {%- for hour in range(24) %}
        cast(sum(change * least(greatest({{ (hour + 1) * 3600 }} - second, 0), 3600)) as bigint)
            as moved_{{ hour }},
        {%- endfor %}
        {%- for column, value in features.items() %}
        cast({{ value }} as integer) as {{ column }},
        {%- endfor %}
        cast(sum(own_metres) as bigint) as metres,
        cast(sum(cast(own_metres as bigint) * own_metres) as double) as squared_metres,
        cast(sum(cast(own_travel_seconds as bigint) * own_travel_seconds) as double)
            as squared_travel_seconds
    from counted
    group by person_id, day_number
    having bool_or(makes_day)
),

filled as (
    select
        *,
        3600 * {{ silic.silic_hour_slot('midnight_activity') }} as untouched_hour
    from summed
)

select
    filled.person_id,
    people.fingerprint,
    {{ silic.silic_date('day_number') }} as day,
    {{ silic.silic_is_weekday('day_number') }} as is_weekday,
    {{ silic.silic_spell_each(hours, 'packed', silic.silic_hour_winner('packed')) }} as activities,
    {%- for column in features %}
    filled.{{ column }},
    {%- endfor %}
    filled.metres,
    filled.squared_metres,
    filled.squared_travel_seconds
from filled
inner join {{ ref('int_silic__people') }} as people on filled.person_id = people.person_id
