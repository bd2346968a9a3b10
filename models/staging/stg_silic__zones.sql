{{ silic.silic_stage_homes('zones', 'zone_id') }}
