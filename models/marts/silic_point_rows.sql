{% do silic.silic_gate() %}
{% set columns = silic.silic_own_columns('points') or ['person_id', 'tracked_at', 'lat', 'lon'] %}

select {{ silic.silic_columns('points', columns + ['row_digest', 'row_ordinal']) }}
from {{ silic.silic_changed_rows(silic.silic_input('points')) }} as points
