{# An hour's seconds are packed in one bigint: 12 bits for each activity but home, which has the
   rest of the 3,600. One sum then does the work of five. #}

{# What one second of this activity adds to the packed hour. #}
{% macro silic_hour_slot(activity_code) -%}
    case {{ activity_code }}
        {%- for code in range(1, 5) %} when {{ code }} then {{ 4096 ** (code - 1) }}{% endfor %} else 0 end
{%- endmacro %}


{# The code of the activity with the most seconds, as one character. The lowest code wins a tie. #}
{% macro silic_hour_winner(packed) -%}
    {%- set away = [] -%}
    {%- for code in range(1, 5) -%}
        {%- do away.append('(' ~ silic.silic_shift_right(packed, 12 * (code - 1)) ~ ' & 4095)') -%}
    {%- endfor -%}
    {#- Most hours have one activity, and need no unpacking. -#}
    case {{ packed }} when 0 then '0' when 3600 then '1' else cast(7 - (greatest(
        (3600 - {{ away | join(' - ') }}) * 8 + 7
        {%- for seconds in away %}, {{ seconds }} * 8 + {{ 7 - loop.index }}{% endfor %}
    ) & 7) as string) end
{%- endmacro %}
