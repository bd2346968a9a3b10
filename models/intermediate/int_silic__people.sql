with travellers as (
    select
        person_id,
        bit_xor({{ silic.silic_digest(['row_digest', 'row_ordinal']) }}) as trips_digest
    from {{ silic.silic_input('trips') }}
    where person_id is not null
    group by person_id
),

everybody as (
    select person_id from travellers
    union
    select person_id from {{ ref('stg_silic__persons') }}
    where person_id is not null
),

with_context as (
    select
        everybody.person_id,
        persons.row_digest as persons_row_digest,
        persons.household_id,
        case when persons.weight >= 0 then persons.weight end as weight,
        persons.home_zone,
        {%- for column in silic.silic_context_columns() %}
        coalesce(persons.{{ column }}, zones.{{ column }}) as {{ column }},
        {%- endfor %}
        travellers.trips_digest
    from everybody
    left join travellers on everybody.person_id = travellers.person_id
    left join {{ ref('stg_silic__persons') }} as persons
        on everybody.person_id = persons.person_id and persons.left_out is null
    left join {{ ref('stg_silic__zones') }} as zones
        on persons.home_zone = zones.zone_id and zones.left_out is null
)

select
    with_context.*,
    {{ silic.silic_digest(
        ['settings.settings_digest', 'trips_digest'] + silic.silic_context_columns()
    ) }} as fingerprint
from with_context
cross join {{ ref('stg_silic__settings') }} as settings
