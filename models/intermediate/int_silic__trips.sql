with places as (
    select
        places.*,
        here.activity_code as activity,
        before.activity_code as previous_activity
    from {{ ref('int_silic__places') }} as places
    inner join {{ ref('silic_activities') }} as here on places.purpose = here.purpose
    inner join {{ ref('silic_activities') }} as before on places.previous_purpose = before.purpose
)

select
    legs.person_id,
    legs.row_digest,
    legs.trip_number,
    -- Unknown time is likelier spent at home than at whatever lies at its other end.
    case
        when legs.detection = 'unknown' and places.previous_purpose = 'home'
            then least(legs.departure + legs.elapsed_seconds - 1800, legs.next_departure)
        else legs.departure
    end as departure,
    case when coalesce(legs.detection, 'tracked') = 'tracked' then legs.elapsed_seconds end
        as travel_seconds,
    legs.next_departure,
    coalesce(legs.dest_purpose, places.purpose) as dest_purpose,
    cast(coalesce(legs.dest_activity, places.activity) as tinyint) as dest_activity,
    cast(coalesce(places.previous_activity, legs.previous_activity) as tinyint)
        as previous_activity,
    legs.mode,
    legs.metres,
    places.place_id as dest_place_id,
    coalesce(places.is_inferred, false) as is_inferred,
    legs.detection is not null as is_detected,
    coalesce(legs.detection = 'unknown', false) as is_untimed
from {{ ref('int_silic__legs') }} as legs
left join places on legs.person_id = places.person_id and legs.trip_number = places.number
