{%- set attributes = silic.silic_attributes() -%}
{%- set llm_model = silic.silic_text(silic.silic_setting('llm_model') or '') -%}

with chosen as (
    select
        statuses.person_id,
        coalesce(answers.status, statuses.status) as status,
        statuses.n_days,
        coalesce(refined.probabilities, answers.probabilities, scores.probabilities)
            as probabilities,
        coalesce(refined.method, if(answers.person_id is null, 'survey', 'llm')) as method,
        coalesce(
            refined.model_version,
            if(answers.person_id is null, settings.model_version, {{ llm_model }})
        ) as model_version
    from {{ ref('int_silic__statuses') }} as statuses
    cross join {{ ref('stg_silic__settings') }} as settings
    left join {{ ref('int_silic__scores') }} as scores on statuses.person_id = scores.person_id
    left join {{ ref('int_silic__answers') }} as answers on statuses.person_id = answers.person_id
    left join {{ ref('int_silic__refined') }} as refined on statuses.person_id = refined.person_id
    where {{ silic.silic_is_own('statuses.person_id') }}
),

-- A person whom the LLM failed gets no other method's answer in its place.
pivoted as (
    select
        person_id,
        status,
        n_days,
        {%- for class in attributes.values() | sum(start=[]) %}
        case when status = 'ok' then {{ silic.silic_item('probabilities', loop.index) }} end
            as {{ class.column }},
        {%- endfor %}
        case when status = 'ok' then method end as method,
        case when status = 'ok' then model_version end as model_version
    from chosen
)

select
    {%- for attribute, classes in attributes.items() %}
    case greatest({{ classes | map(attribute='column') | join(', ') }})
        {%- for class in classes %}
        when {{ class.column }} then {{ silic.silic_text(class.name) }}
        {%- endfor %}
    end as predicted_{{ attribute }},
    {%- endfor %}
    pivoted.*
from pivoted
