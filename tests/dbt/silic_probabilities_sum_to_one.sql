select person_id
from {{ ref('int_silic__predictions') }}
where
    (status = 'ok') != (method is not null)
    {%- for classes in silic.silic_attributes().values() %}
    or abs({{ classes | map(attribute='column') | join(' + ') }} - 1) > 1e-9
    {%- endfor %}
