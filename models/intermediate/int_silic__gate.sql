{{ config(post_hook="{{ silic.silic_withdraw_build() }}") }}
{% do ref('int_silic__features') %}

select
    (select count(*) from {{ ref('int_silic__predictions') }}) as n_people,
    (select count(*) from {{ silic.silic_input('trips') }}) as n_trips,
    (select count(*) from {{ ref('int_silic__problems') }}) as n_problems,
    (
        select count(*) from {{ ref('int_silic__rewards') }}
        where not converged
    ) as n_unconverged
