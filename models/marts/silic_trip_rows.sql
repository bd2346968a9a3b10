{{ silic.silic_behind_the_gate() }}

select
    {%- for column in silic.silic_own_columns('trips') %}
    {{ silic.silic_name(column) }},
    {%- endfor %}
    row_digest,
    row_ordinal
from {{ silic.silic_input('trips') }}
