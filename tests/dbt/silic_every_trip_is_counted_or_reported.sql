with counts as (
    select
        (select count(*) from {{ silic.silic_input('trips') }}) as n_given,
        (
            select coalesce(sum(statuses.n_trips), 0)
            from {{ ref('int_silic__statuses') }} as statuses
            inner join {{ ref('int_silic__people') }} as people
                on statuses.person_id = people.person_id and people.has_trips
        ) as n_in_days,
        (
            select count(*) from {{ ref('int_silic__row_problems') }}
            where input = 'trips' and action = 'left out of the modelling'
        ) as n_left_out
)

select * from counts
where n_given != n_in_days + n_left_out
