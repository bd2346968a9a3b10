{#- Built last, so that on any engine it describes a whole set of marts. -#}
{% for mart in [
    'trips_enriched', 'points_enriched', 'stays', 'activity_hours', 'input_problems',
    'person_rewards', 'person_features', 'person_beliefs', 'llm_usage',
    'zone_demographics', 'travel_by_group', 'evaluation',
] %}
{%- do silic.silic_mart(mart) -%}
{% endfor %}

select
    2 as format_version,
    cast(settings.started_at as timestamp) as started_at,
    settings.silic_version,
    settings.settings,
    {{ silic.silic_text(tojson(silic.silic_fact('classes'))) }} as classes,
    settings.llm_cache,
    gate.*
from {{ silic.silic_gate() }} as gate
cross join {{ ref('stg_silic__settings') }} as settings
