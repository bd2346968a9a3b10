with hours (hour) as (
    values ({{ range(24) | join('), (') }})
),

states as (
    select
        days.person_id,
        days.day,
        hours.hour,
        substr(days.activities, hours.hour + 1, 1) as code,
        -- A window would sort all 24 rows of every day before it gave the first.
        1
        {%- for hour in range(1, 24) %}
        + case
            when hours.hour < {{ hour }} then 0
            when
                substr(days.activities, {{ hour }}, 1) = substr(days.activities, {{ hour + 1 }}, 1)
                then 0
            else 1
        end
        {%- endfor %} as activity_count
    from {{ silic.silic_mart('activity_days') }} as days
    cross join hours
)

select
    person_id,
    day,
    hour,
    case code
        {%- for activity in silic.silic_activities() %}
        when '{{ loop.index0 }}' then '{{ activity }}'
        {%- endfor %}
    end as activity,
    activity_count = 1 as is_first,
    activity_count
from states
