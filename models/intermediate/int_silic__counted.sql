{%- set attributes = silic.silic_attributes() -%}
{%- set columns = attributes.values() | sum(start=[]) | map(attribute='column') | list -%}
{%- set only_score = silic.silic_setting('preset') and silic.silic_setting('llm_model') -%}

select
    population.position,
    population.person_id,
    population.report_zone as zone_id,
    population.household,
    population.weight,
    population.n_days,
    {{ silic.silic_list([silic.silic_columns('predictions', columns) or 'null']) }}
        as probabilities,
    {{ silic.silic_list(['-1'] * attributes | length) if only_score else 'population.labels' }}
        as labels
from {{ ref('int_silic__population') }} as population
inner join {{ ref('int_silic__predictions') }} as predictions
    on population.person_id = predictions.person_id
where predictions.status = 'ok'
