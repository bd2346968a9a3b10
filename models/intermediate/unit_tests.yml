# Monday 4 March 2024 starts at second 1709510400.
unit_tests:
  - name: silic_an_overlap_cuts_the_earlier_trip
    model: int_silic__trips
    given:
      - input: ref('stg_silic__trips')
        format: csv
        rows: |
          person_id,row_digest,depart_time,arrive_time,origin_activity,dest_activity,arrival_fault,left_out
          a,1,2024-03-04 08:20:00,2024-03-04 08:10:00,3,0,arrival_before_departure,
          a,2,2024-03-04 08:00:00,2024-03-04 08:30:00,1,4,,
          a,3,2024-03-04 08:10:00,2024-03-04 08:15:00,0,2,,repeated_row
          b,4,2024-03-04 08:05:00,2024-03-04 08:06:00,,1,,
    expect:
      format: csv
      rows: |
        row_digest,trip_number,travel_seconds,overlaps_next,previous_activity
        2,1,1200,true,1
        1,2,,false,4
        4,1,60,false,0

  - name: silic_an_hour_goes_to_the_activity_that_fills_most_of_it
    description: >
      a leaves home at 08:30 (a tie, which home wins), shops from 17:10 to 17:30 and goes home. b
      works through Monday and leaves at 01:20, which makes Monday a diary day, and not Tuesday.
    model: int_silic__days
    given:
      - input: ref('int_silic__people')
        rows: [{person_id: a}, {person_id: b}]
      - input: ref('int_silic__trips')
        format: csv
        rows: |
          person_id,trip_number,departure,next_departure,travel_seconds,dest_purpose,dest_activity,previous_activity
          a,1,1709541000,1709572200,600,work,1,0
          a,2,1709572200,1709573400,300,shopping,4,1
          a,3,1709573400,,300,home,0,4
          b,1,1709601600,,300,home,0,1
    expect:
      rows:
        - {person_id: a, day: 2024-03-04, is_weekday: true, activities: "000000000111111110000000", n_trips: 3, seconds_at_shopping: 900, commute_seconds: 600}
        - {person_id: b, day: 2024-03-04, is_weekday: true, activities: "111111111111111111111111", n_trips: 1, seconds_at_shopping: 0, commute_seconds: null}

  - name: silic_a_persons_context_wins_over_their_zones
    model: int_silic__people
    overrides:
      macros:
        silic.silic_input: (select 'c' as person_id, 1 as row_digest, 1 as row_ordinal)
    given:
      - input: ref('stg_silic__settings')
        rows: [{settings_digest: x}]
      - input: ref('stg_silic__persons')
        rows:
          - {person_id: a, home_zone: z, housing_density: 5}
          - {person_id: b, home_zone: z}
          - {person_id: b, home_zone: z, left_out: repeated_row}
      - input: ref('stg_silic__zones')
        rows:
          - {zone_id: z, housing_density: 900, urban: true}
    expect:
      rows:
        - {person_id: a, housing_density: 5, urban: true}
        - {person_id: b, housing_density: 900, urban: true}
        - {person_id: c, housing_density: null, urban: null}

  - name: silic_a_status_says_why_there_is_no_prediction
    model: int_silic__statuses
    given:
      - input: ref('stg_silic__settings')
        rows: [{min_days: 2}]
      - input: ref('int_silic__people')
        format: csv
        rows: |
          person_id,trips_digest
          a,
          b,1
          c,1
          d,1
          e,1
      - input: ref('int_silic__days')
        format: csv
        rows: |
          person_id,is_weekday
          c,false
          d,true
          d,false
          e,true
          e,true
    expect:
      format: csv
      rows: |
        person_id,n_days,status
        a,0,no_trips
        b,0,no_usable_trips
        c,0,no_weekday_trips
        d,1,too_few_days
        e,2,ok

  - name: silic_probabilities_become_the_declared_columns
    model: int_silic__predictions
    overrides:
      macros:
        silic.silic_attributes:
          car: [{name: "no", column: p_car_no}, {name: "yes", column: p_car_yes}]
    given:
      - input: ref('silic_attributes')
        rows: []
      - input: ref('stg_silic__settings')
        rows: [{model_version: m}]
      - input: ref('int_silic__statuses')
        rows: [{person_id: a}, {person_id: b}]
      - input: ref('int_silic__scores')
        format: sql
        rows: select 'a' as person_id, [0.25, 0.75] as probabilities
    expect:
      format: sql
      rows: >
        select 'a' as person_id, null as status, null as n_days, 'yes' as predicted_car,
            0.25 as p_car_no, 0.75 as p_car_yes, 'survey' as method, 'm' as model_version
        union all
        select 'b', null, null, null, null, null, null, null
