{%- set report_zone = silic.silic_name(silic.silic_setting('report_zone') or 'zone_id') -%}
{%- set is_possible = 'given.adult_population between 0 and 1e10' -%}

{{ silic.silic_stage_homes(
    'zones',
    'zone_id',
    {
        'report_zone': "nullif(trim(cast(given." ~ report_zone ~ " as string)), '')",
        'adult_population': 'case when ' ~ is_possible ~ ' then given.adult_population end',
        'polygon': 'given.polygon',
    },
    'case when not ' ~ is_possible ~ " then concat('adult_population: ', given.adult_population) end"
) }}
