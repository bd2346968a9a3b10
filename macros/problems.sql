{# Rows for `input_problems`: those that a staged relation leaves out, and a row for each repair.

   `repairs` maps a reason to (condition, detail, action). `identity` shows which row is meant. #}
{% macro silic_problem_rows(input, relation, id, identity, repairs) %}
select
    '{{ input }}' as input,
    faulty.row_digest,
    faulty.row_ordinal,
    faulty.{{ id }} as id,
    coalesce(faulty.left_out, rules.reason) as reason,
    rules.action,
    nullif(concat_ws('; ', {{ identity }}, case rules.reason
        when 'left_out' then faulty.unreadable
        {%- for reason, (_, detail, _) in repairs.items() %}
        when '{{ reason }}' then {{ detail }}
        {%- endfor %}
    end), '') as detail
from (
    select *
    from {{ relation }}
    where
        left_out is not null
        {%- for condition, _, _ in repairs.values() %}
        or {{ condition }}
        {%- endfor %}
) as faulty
cross join (
    values
    ('left_out', 'left out of the modelling')
    {%- for reason, (_, _, action) in repairs.items() %},
    ('{{ reason }}', '{{ action }}')
    {%- endfor %}
) as rules (reason, action)
where
    case
        when faulty.left_out is not null then rules.reason = 'left_out'
        {%- for reason, (condition, _, _) in repairs.items() %}
        when rules.reason = '{{ reason }}' then {{ condition }}
        {%- endfor %}
    end
{% endmacro %}


{# The repairs that every staged input with values has. #}
{% macro silic_value_repairs() %}
    {{- return({
        'unreadable_value': ('unreadable is not null', 'unreadable', 'value treated as unknown'),
        'out_of_range': ('out_of_range is not null', 'out_of_range', 'value treated as unknown'),
    }) -}}
{% endmacro %}
