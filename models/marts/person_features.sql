{{ silic.silic_behind_the_gate() }}

select
    features.*,
    {{ silic.silic_columns('people', silic.silic_context_columns()) }}
from {{ ref('int_silic__features') }} as features
inner join {{ ref('int_silic__people') }} as people on features.person_id = people.person_id
