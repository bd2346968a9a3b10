{%- set attributes = silic.silic_attributes() | map('string') | list -%}

select
    person_id,
    {%- for attribute in attributes %}
    {%- set column = silic.silic_name(attribute) %}
    case when min({{ column }}) = max({{ column }}) then min({{ column }}) end as {{ column }},
    {%- endfor %}
    false
    {%- for attribute in attributes %}
    {%- set column = silic.silic_name(attribute) %}
    or min({{ column }}) < max({{ column }})
    {%- endfor %} as has_conflict
from {{ silic.silic_input('labels') }}
where person_id is not null
group by person_id
