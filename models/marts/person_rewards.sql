{% do silic.silic_gate() %}

with guided as (
    select
        *,
        'paper' as reward_model
    from {{ silic.silic_changed_rows(ref('int_silic__answers')) }}
    where {{ silic.silic_is_guided() }} and {{ silic.silic_is_own('person_id') }}
)

select
    rewards.person_id,
    rewards.reward_model,
    rewards.theta,
    rewards.kl,
    rewards.l1,
    rewards.iterations,
    rewards.converged,
    false as is_guided
from {{ silic.silic_changed_rows(ref('int_silic__rewards')) }} as rewards
left join guided
    on rewards.person_id = guided.person_id and rewards.reward_model = guided.reward_model
where guided.person_id is null and {{ silic.silic_is_own('rewards.person_id') }}
union all
select
    person_id,
    reward_model,
    theta,
    kl,
    l1,
    iterations,
    converged,
    true as is_guided
from guided
where theta is not null
