{#- A longer wait is a visit, whatever it is called. -#}
{%- set is_transfer = "dest_purpose = 'change_mode' and next_departure - departure < 10800" -%}
{%- set day = silic.silic_day_of('journeys.departure') -%}

with transfers as (
    select
        person_id,
        trip_number + 1 as next_number
    from {{ ref('int_silic__trips') }}
    where {{ is_transfer }} and {{ silic.silic_is_stale('person_id') }}
),

{% for name, condition in [('linked', ''), ('whole', 'not')] -%}
{{ name }} as (
    select
        trips.*,
        transfers.person_id is null as is_first_leg
    from {{ ref('int_silic__trips') }} as trips
    left join transfers
        on trips.person_id = transfers.person_id and trips.trip_number = transfers.next_number
    where
        {{ condition }} (coalesce({{ is_transfer }}, false) or transfers.person_id is not null)
        and not trips.is_untimed
        and {{ silic.silic_is_stale('trips.person_id') }}
),

{% endfor -%}

numbered as (
    select
        *,
        count(case when is_first_leg then 1 end) over (partition by person_id order by trip_number)
            as journey_number
    from linked
),

journeys as (
    select
        person_id,
        min(departure) as departure,
        -- A journey with any transit is a transit trip; any other goes by its longest leg.
        max_by(mode, case when mode is not null then trip_number + 1000000 * cast(
            if(mode = 'transit', 1000000000, coalesce(metres, travel_seconds, 0)) as bigint
        ) end) as mode,
        max_by(dest_purpose, trip_number) as purpose,
        case when count(metres) = count(*) then cast(sum(metres) as bigint) end as metres
    from numbered
    group by person_id, journey_number
    union all
    select
        person_id,
        departure,
        mode,
        dest_purpose as purpose,
        metres
    from whole
)

select
    journeys.person_id,
    journeys.mode,
    journeys.purpose,
    cast({{ silic.silic_divide('journeys.departure % 86400', 3600) }} as tinyint) as hour,
    cast(count(*) as integer) as n_trips,
    -- One flight would outweigh a town's daily travel, so a trip counts for 100 miles at most.
    cast(sum(if(journeys.metres > 160934, 160934, journeys.metres)) as bigint) as metres
from journeys
where
    {{ silic.silic_is_weekday(day) }}
    {%- set days = ref('int_silic__days') %}
    {%- if silic.silic_setting('points') %}
    and exists (
        select 1 from {{ days }} as days
        where days.person_id = journeys.person_id and days.day = {{ silic.silic_date(day) }}
    )
    {%- endif %}
group by journeys.person_id, journeys.mode, journeys.purpose, hour, journeys.metres is null
