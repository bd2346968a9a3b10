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
            when attribute is null or class is null then 'unknown_class'
            when not coalesce(share >= 0, false) then 'missing_share'
            when has_conflict then 'conflicting_rows'
        end as fault
    from given
)

select
    row_digest,
    row_ordinal,
    zone_id,
    attribute,
    class,
    share,
    coalesce(of_households, false) as of_households,
    unreadable,
    -- Without one class, the others would share its people out among them.
    coalesce(fault, case
        when copy > 1 then 'repeated_row'
        when count(fault) over (partition by zone_id, attribute) > 0 then 'incomplete_shares'
    end) as left_out
from checked
