{%- set day_start = silic.silic_day_start() -%}
{%- set features = silic.silic_day_features() -%}

-- A trip before 03:00 shapes the hours of its own date, but counts as a trip of the day before.
with placed as (
    select
        *,
        {{ silic.silic_divide('departure', 86400) }} as day_number
    from {{ ref('int_silic__trips') }}
    union all
    select
        *,
        {{ silic.silic_divide('departure', 86400) }} - 1 as day_number
    from {{ ref('int_silic__trips') }}
    where departure % 86400 < {{ day_start }}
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
    having count(own_second) > 0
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
    concat(
        {%- for hour in range(24) %}
        {{ silic.silic_hour_winner('(untouched_hour + moved_' ~ hour ~ ')') }}
        {{- ',' if not loop.last }}
        {%- endfor %}
    ) as activities,
    {%- for column in features %}
    filled.{{ column }},
    {%- endfor %}
    filled.metres,
    filled.squared_metres,
    filled.squared_travel_seconds
from filled
inner join {{ ref('int_silic__people') }} as people on filled.person_id = people.person_id
