{%- set ignored = 'value treated as unknown' -%}
{%- set unreadable = {'unreadable_value': silic.silic_value_repairs().unreadable_value} -%}
{%- set zone_repairs = dict(
    silic.silic_value_repairs(),
    unknown_housing_type=('unknown_housing_type is not null', "'housing_type: ' || unknown_housing_type", ignored),
) -%}
{%- set person_repairs = dict(
    zone_repairs,
    negative_weight=('weight < 0', "concat('weight: ', weight)", ignored),
    unknown_zone=('has_unknown_zone', "'home_zone: ' || home_zone", 'no context taken from a zone'),
) -%}

with zone_ids as (
    select distinct zone_id from {{ ref('stg_silic__zones') }}
),

persons as (
    select
        staged.*,
        staged.home_zone is not null and zone_ids.zone_id is null
        and {{ 'true' if silic.silic_setting('zones') else 'false' }} as has_unknown_zone
    from {{ ref('stg_silic__persons') }} as staged
    left join zone_ids on staged.home_zone = zone_ids.zone_id
),

labels as (
    select
        given.row_digest,
        given.row_ordinal,
        given.person_id,
        given.unreadable,
        agreed.has_conflict,
        case
            when given.person_id is null then 'missing_id'
            when given.row_ordinal > 1 then 'repeated_row'
            when people.person_id is null then 'unknown_person'
        end as left_out
    from {{ silic.silic_input('labels') }} as given
    left join {{ ref('int_silic__labels') }} as agreed on given.person_id = agreed.person_id
    left join {{ ref('int_silic__people') }} as people on given.person_id = people.person_id
),

stops as (
    select
        row_digest,
        row_ordinal,
        unreadable,
        concat(lat, ' ', lon) as place,
        case
            when not coalesce({{ silic.silic_is_place('lat', 'lon') }}, false)
                then 'impossible_coordinates'
        end as left_out
    from {{ silic.silic_input('transit_stops') }}
)

select
    input,
    row_digest,
    row_ordinal,
    person_id as id,
    reason,
    action,
    detail
from {{ ref('int_silic__row_problems') }}
{%- for input, relation, id, repairs in [
    ('persons', 'persons', 'person_id', person_repairs),
    ('zones', ref('stg_silic__zones'), 'zone_id', zone_repairs),
    ('labels', 'labels', 'person_id', dict(unreadable, conflicting_rows=('has_conflict', 'null', 'labels that disagree treated as unknown'))),
    ('zone_shares', ref('stg_silic__zone_shares'), 'zone_id', unreadable),
    ('transit_stops', 'stops', 'place', unreadable),
] %}
union all
{{ silic.silic_problem_rows(input, relation, id, 'null', repairs) }}
{%- endfor %}
