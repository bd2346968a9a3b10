{# Built last, so that it describes a whole set of marts. #}
{% for mart in [
    'trips_enriched', 'person_rewards', 'person_features', 'activity_hours', 'input_problems'
] %}
{%- do ref(mart) -%}
{% endfor %}

select
    1 as format_version,
    settings.silic_version,
    settings.model_version,
    settings.settings,
    gate.n_people,
    gate.n_trips,
    gate.n_problems,
    gate.n_unconverged
from {{ ref('int_silic__gate') }} as gate
cross join {{ ref('stg_silic__settings') }} as settings
