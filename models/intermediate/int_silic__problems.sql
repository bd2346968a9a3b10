{%- set no_duration = 'departure kept, duration treated as unknown' -%}
{%- set ignored = 'value treated as unknown' -%}
{%- set bad_values = {
    'unreadable_value': ('unreadable is not null', 'unreadable', ignored),
    'out_of_range': ('out_of_range is not null', 'out_of_range', ignored),
} -%}

{%- set trip_repairs = dict(bad_values) -%}
{%- for fault in [
    'missing_arrival', 'arrival_before_departure', 'zero_length_trip', 'trip_over_24_hours'
] -%}
{%- do trip_repairs.update({fault: ("arrival_fault = '%s'" % fault, 'null', no_duration)}) -%}
{%- endfor -%}
{%- do trip_repairs.update({
    'overlapping_trip': ('overlaps_next', 'null', 'arrival moved back to the next departure'),
    'unlinked_leg': ("dest_purpose = 'change_mode'", 'null', 'kept as an errand; the model counts it with the next leg as one trip'),
    'unknown_purpose': ('lacks_purpose', "'dest_purpose: ' || written_dest_purpose", 'purpose treated as other'),
    'unknown_origin_purpose': ('unknown_origin_purpose is not null', "'origin_purpose: ' || unknown_origin_purpose", ignored),
    'unknown_mode': ('unknown_mode is not null', "'mode: ' || unknown_mode", ignored),
}) -%}

{%- set zone_repairs = dict(
    bad_values,
    unknown_housing_type=('unknown_housing_type is not null', "'housing_type: ' || unknown_housing_type", ignored),
) -%}
{%- set person_repairs = dict(
    zone_repairs,
    negative_weight=('weight < 0', "concat('weight: ', weight)", ignored),
    unknown_zone=('has_unknown_zone', "'home_zone: ' || home_zone", 'no context taken from a zone'),
) -%}

with trips as (
    select
        staged.*,
        cut.row_digest is not null as overlaps_next
    from {{ ref('stg_silic__trips') }} as staged
    left join {{ ref('int_silic__trips') }} as cut
        on staged.row_digest = cut.row_digest and cut.overlaps_next
),

zone_ids as (
    select distinct zone_id from {{ ref('stg_silic__zones') }}
),

zone_count as (
    select count(*) as n_zones from zone_ids
),

persons as (
    select
        staged.*,
        staged.home_zone is not null
        and zone_ids.zone_id is null
        and zone_count.n_zones > 0 as has_unknown_zone
    from {{ ref('stg_silic__persons') }} as staged
    cross join zone_count
    left join zone_ids on staged.home_zone = zone_ids.zone_id
)

{{ silic.silic_problem_rows(
    'trips',
    'trips',
    'person_id',
    "'departs ' || cast(depart_time as string), 'arrives ' || cast(arrive_time as string)",
    trip_repairs
) }}
union all
{{ silic.silic_problem_rows('persons', 'persons', 'person_id', 'null', person_repairs) }}
union all
{{ silic.silic_problem_rows('zones', ref('stg_silic__zones'), 'zone_id', 'null', zone_repairs) }}
