{%- set is_place = silic.silic_is_place('given.home_lat', 'given.home_lon') -%}

{{ silic.silic_stage_homes(
    'persons',
    'person_id',
    {
        'household_id': "case when upper(given.household_id) not in ('NA', 'N/A', 'NAN', 'NULL')"
            ~ ' then given.household_id end',
        'is_primary': 'given.is_primary',
        'weight': 'given.weight',
        'home_zone': 'given.home_zone',
        'home_lat': 'case when ' ~ is_place ~ ' then given.home_lat end',
        'home_lon': 'case when ' ~ is_place ~ ' then given.home_lon end',
    },
    'case when not ' ~ is_place ~ " then concat('home: ', given.home_lat, ' ', given.home_lon)"
    ~ " when given.weight > 1e12 then concat('weight: ', given.weight) end"
) }}
