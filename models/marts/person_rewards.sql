{{ silic.silic_behind_the_gate() }}

select
    person_id,
    reward_model,
    theta,
    kl,
    l1,
    iterations,
    converged
from {{ ref('int_silic__rewards') }}
