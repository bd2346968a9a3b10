{%- set attributes = silic.silic_attributes() -%}

with pivoted as (
    select
        {%- for class in attributes.values() | sum(start=[]) %}
        {{ silic.silic_item('probabilities', loop.index) }} as {{ class.column }},
        {%- endfor %}
        person_id
    from {{ ref('int_silic__scores') }}
)

select
    statuses.person_id,
    statuses.status,
    statuses.n_days,
    {%- for attribute, classes in attributes.items() %}
    case greatest({{ classes | map(attribute='column') | join(', ') }})
        {%- for class in classes %}
        when pivoted.{{ class.column }} then {{ silic.silic_text(class.name) }}
        {%- endfor %}
    end as predicted_{{ attribute }},
    {%- for class in classes %}
    pivoted.{{ class.column }},
    {%- endfor %}
    {%- endfor %}
    case when pivoted.person_id is not null then 'survey' end as method,
    case when pivoted.person_id is not null then settings.model_version end as model_version
from {{ ref('int_silic__statuses') }} as statuses
cross join {{ ref('stg_silic__settings') }} as settings
left join pivoted on statuses.person_id = pivoted.person_id
