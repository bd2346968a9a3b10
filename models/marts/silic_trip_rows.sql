{{ silic.silic_behind_the_gate() }}

select
    {{ silic.silic_columns(
        'trips', silic.silic_own_columns('trips') + ['row_digest', 'row_ordinal']
    ) }}
from {{ silic.silic_input('trips') }} as trips
