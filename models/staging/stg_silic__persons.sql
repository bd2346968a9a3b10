{{ silic.silic_stage_homes('persons', 'person_id', {
    'household_id': 'given.household_id',
    'weight': 'given.weight',
    'home_zone': 'given.home_zone',
}) }}
