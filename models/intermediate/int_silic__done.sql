{% for stage in ['stays', 'rewards', 'scores', 'features', 'travel', 'row_problems'] %}
{%- do ref('int_silic__' ~ stage) -%}
{% endfor %}

select
    person_id,
    fingerprint
from {{ ref('int_silic__people') }}
where {{ 'true' if silic.silic_runs_every_stage() else 'not is_stale' }}
