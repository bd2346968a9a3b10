{%- set no_duration = 'departure kept, duration treated as unknown' -%}
{%- set ignored = 'value treated as unknown' -%}
{%- set is_stale = 'staged.person_id is null or ' ~ silic.silic_is_stale('staged.person_id') -%}

{%- set trip_repairs = silic.silic_value_repairs() -%}
{%- for fault in [
    'missing_arrival', 'arrival_before_departure', 'zero_length_trip', 'trip_over_24_hours'
] -%}
{%- do trip_repairs.update({fault: ("arrival_fault = '%s'" % fault, 'null', no_duration)}) -%}
{%- endfor -%}
{%- do trip_repairs.update({
    'overlapping_trip': ('overlaps_next', 'null', 'arrival moved back to the next departure'),
    'unlinked_leg': ("dest_purpose = 'change_mode'", 'null', 'kept as an errand; the model counts it with the next leg as one trip'),
    'unknown_purpose': ('unknown_dest_purpose is not null', "'dest_purpose: ' || unknown_dest_purpose", 'purpose treated as other'),
    'unknown_origin_purpose': ('unknown_origin_purpose is not null', "'origin_purpose: ' || unknown_origin_purpose", ignored),
    'unknown_mode': ('unknown_mode is not null', "'mode: ' || unknown_mode", ignored),
}) -%}
{%- if 'dest_purpose' in silic.silic_own_columns('trips') -%}
{%- do trip_repairs.update(missing_purpose=('dest_purpose is null', 'null', 'purpose inferred')) -%}
{%- endif -%}

with trips as (
    select
        staged.*,
        cut.row_digest is not null as overlaps_next
    from {{ ref('stg_silic__trips') }} as staged
    left join {{ ref('int_silic__legs') }} as cut
        on staged.row_digest = cut.row_digest and cut.overlaps_next
    where {{ is_stale }}
),

listed as (
    select {{ silic.silic_unnest('faults') }} as fault
    from {{ ref('int_silic__traces') }}
),

faults as (
    select
        fault.row_digest,
        fault.reason
    from listed
),

points as (
    select
        {{ silic.silic_columns('staged', [
            'row_digest', 'row_ordinal', 'person_id', 'tracked_at', 'unreadable'
        ]) }},
        coalesce(
            staged.left_out, faults.reason, case when people.has_trips then 'person_has_trips' end
        ) as left_out
    from {{ ref('stg_silic__points') }} as staged
    left join faults on staged.row_digest = faults.row_digest
    left join {{ ref('int_silic__people') }} as people
        on staged.person_id = people.person_id and people.has_trips and people.has_points
    where {{ is_stale }}
),

problems as (
    {{ silic.silic_problem_rows(
        'trips',
        'trips',
        'person_id',
        "'departs ' || cast(depart_time as string), 'arrives ' || cast(arrive_time as string)",
        trip_repairs
    ) }}
    union all
    {{ silic.silic_problem_rows(
        'points',
        'points',
        'person_id',
        "'tracked ' || cast(tracked_at as string)",
        {'unreadable_value': trip_repairs.unreadable_value}
    ) }}
)

select
    input,
    row_digest,
    row_ordinal,
    id as person_id,
    reason,
    action,
    detail
from problems
