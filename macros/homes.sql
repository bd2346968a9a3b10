{# Stage persons or zones: both hold an id and the context of a home. #}
{% macro silic_stage_homes(name, id, extra_columns, other_fault) %}
{%- set limits = silic.silic_context_limits() -%}
select
    given.row_digest,
    given.row_ordinal,
    given.{{ id }},
    {%- for column, value in extra_columns.items() %}
    {{ value }} as {{ column }},
    {%- endfor %}
    given.urban,
    {%- for column, limit in limits.items() %}
    case when given.{{ column }} between 0 and {{ limit }} then given.{{ column }} end as {{ column }},
    {%- endfor %}
    terms.meaning as housing_type,
    case when terms.is_unknown then given.housing_type end as unknown_housing_type,
    given.unreadable,
    nullif(concat_ws(
        '; '
        {%- for column, limit in limits.items() %},
        case
            when given.{{ column }} not between 0 and {{ limit }}
                then concat('{{ column }}: ', given.{{ column }})
        end
        {%- endfor %},
        {{ other_fault }}
    ), '') as out_of_range,
    case
        when given.{{ id }} is null then 'missing_id'
        when given.row_ordinal > 1 then 'repeated_row'
        when conflicts.{{ id }} is not null then 'conflicting_rows'
    end as left_out
from {{ silic.silic_input(name) }} as given
left join (
    select {{ id }}
    from {{ silic.silic_input(name) }}
    group by {{ id }}
    having min(row_digest) < max(row_digest)
) as conflicts on given.{{ id }} = conflicts.{{ id }}
left join {{ ref('stg_silic__terms') }} as terms
    on terms.kind = 'housing_type' and given.housing_type = terms.written
{% endmacro %}
