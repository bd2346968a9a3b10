with asked as (
    select person_id from {{ ref('int_silic__population') }}
    where is_asked
),

trips as (
    select
        *,
        {{ silic.silic_date(silic.silic_day_of('departure')) }} as day
    from {{ ref('int_silic__trips') }}
    where person_id in (select asked.person_id from asked)
)

select
    days.person_id,
    days.fingerprint,
    days.day,
    days.activities,
    trips.trip_number,
    trips.departure % 86400 as second,
    trips.dest_purpose,
    trips.mode,
    trips.travel_seconds,
    trips.metres,
    {%- for column in silic.silic_feature_columns() %}
    features.{{ column }} as feature_{{ column }},
    {%- endfor %}
    {{ silic.silic_columns('homes', silic.silic_context_columns()) }}
from {{ ref('int_silic__days') }} as days
inner join asked on days.person_id = asked.person_id
inner join {{ ref('int_silic__features') }} as features on days.person_id = features.person_id
inner join {{ ref('int_silic__homes') }} as homes on days.person_id = homes.person_id
left join trips on days.person_id = trips.person_id and days.day = trips.day
where days.is_weekday
