with observed as (
    select
        person_id,
        count(case when is_weekday then 1 end) as n_days
    from {{ ref('int_silic__days') }}
    group by person_id
)

select
    people.person_id,
    cast(coalesce(observed.n_days, 0) as integer) as n_days,
    case
        when people.trips_digest is null then 'no_trips'
        when observed.n_days is null then 'no_usable_trips'
        when observed.n_days = 0 then 'no_weekday_trips'
        when observed.n_days < settings.min_days then 'too_few_days'
        else 'ok'
    end as status
from {{ ref('int_silic__people') }} as people
cross join {{ ref('stg_silic__settings') }} as settings
left join observed on people.person_id = observed.person_id
