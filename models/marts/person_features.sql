{{ silic.silic_behind_the_gate() }}

select
    features.*,
    {%- for column in silic.silic_context_columns() %}
    people.{{ column }}{{ ',' if not loop.last }}
    {%- endfor %}
from {{ ref('int_silic__features') }} as features
inner join {{ ref('int_silic__people') }} as people on features.person_id = people.person_id
