{#- Finer bands, such as 18-24 and 25-44, are rows of one class, and are summed. -#}
{%- set band = 'input_class' if silic.silic_setting('zone_shares') else 'class' -%}

with given as (
    select
        row_digest,
        row_ordinal,
        zone_id,
        attribute,
        class,
        share,
        unit = 'households' as of_households,
        unreadable,
        min(share) over cell < max(share) over cell as has_conflict,
        row_number() over (
            partition by zone_id, attribute, {{ band }} order by row_digest, row_ordinal
        ) as copy
    from {{ silic.silic_input('zone_shares') }}
    window cell as (partition by zone_id, attribute, {{ band }})
),

checked as (
    select
        *,
        case
            when zone_id is null then 'missing_id'
            when attribute is null or coalesce(class, '') = '' then 'unknown_class'
            when not coalesce(share >= 0, false) then 'missing_share'
            when has_conflict then 'conflicting_rows'
        end as fault
    from given
),

-- A class with no row has no share only if the others make up the whole.
wholes as (
    select
        zone_id,
        attribute,
        count(fault) = 0 and (
            count(distinct class) = case attribute
                {%- for attribute, classes in silic.silic_attributes().items() %}
                when {{ silic.silic_text(attribute) }} then {{ classes | length }}
                {%- endfor %}
                {#- The attributes are not known until the inputs have landed. #}
                when '' then 0
            end
            or sum(if(copy = 1, share, 0)) between 0.98 and 1.02
            or sum(if(copy = 1, share, 0)) between 98 and 102
        ) as is_whole
    from checked
    -- The landing step gives totals and children's bands an empty class.
    where class is distinct from ''
    group by zone_id, attribute
)

select
    checked.row_digest,
    checked.row_ordinal,
    checked.zone_id,
    checked.attribute,
    checked.class,
    checked.share,
    coalesce(checked.of_households, false) as of_households,
    checked.unreadable,
    -- Without one class, the others would share its people out among them.
    coalesce(checked.fault, case
        when checked.copy > 1 then 'repeated_row'
        when not wholes.is_whole then 'incomplete_shares'
    end) as left_out
from checked
left join wholes on checked.zone_id = wholes.zone_id and checked.attribute = wholes.attribute
