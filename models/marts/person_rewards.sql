{% do silic.silic_gate() %}
{%- set is_guided = silic.silic_setting('llm_init') or silic.silic_setting('llm_updates') %}

with guided as (
    select * from {{ ref('int_silic__answers') }}
    where {{ 'true' if is_guided else 'false' }} and {{ silic.silic_is_own('person_id') }}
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
from {{ ref('int_silic__rewards') }} as rewards
left join guided on rewards.person_id = guided.person_id and rewards.reward_model = 'paper'
where guided.person_id is null and {{ silic.silic_is_own('rewards.person_id') }}
union all
select
    person_id,
    'paper' as reward_model,
    theta,
    kl,
    l1,
    iterations,
    converged,
    true as is_guided
from guided
where theta is not null
