models:
  - name: stg_silic__request
    description: One row with every `silic_` var as JSON, for the landing step to check.

  - name: stg_silic__settings
    description: One row with the checked settings. Every model that reads an input comes after it.

  - name: stg_silic__terms
    description: A row per purpose, mode and housing type as written in the inputs, with its meaning.
    columns:
      - name: meaning
        description: Null for a word that is unknown, and for a missing value.
      - name: n_destinations
        description: The trips that have this word as `dest_purpose`.

  - name: stg_silic__trips
    description: Every trip row, with its purposes and mode mapped and its own faults named.
    config: &view
      materialized: "{{ 'silic_working' if target.type == 'duckdb' else 'view' }}"
      meta: {kind: view}
    columns:
      - name: left_out
        description: Why the row is not modelled, or null.
      - name: arrival_fault
        description: Why the arrival time is not used, or null.

  - name: stg_silic__points
    description: Every point, with the reason if it is left out.
    config: *view

  - name: stg_silic__landmarks
    description: Transit stops, and places of interest with their purpose.
    config: *view

  - name: stg_silic__zone_shares
    description: Every row of `zone_shares`, with the reason if it is left out.
    config: *view

  - name: stg_silic__persons
    description: Every row of `persons`, with impossible context removed and its faults named.
    config: *view

  - name: stg_silic__zones
    description: Every row of `zones`, with impossible context removed and its faults named.
    config: *view

unit_tests:
  - name: silic_trips_name_their_own_faults
    model: stg_silic__trips
    overrides:
      macros:
        silic.silic_stop_on_unknown_purposes: ""
        silic.silic_own_columns: [dest_purpose]
        silic.silic_input: >
          (select
              row_digest, row_ordinal, person_id, dest_purpose, distance_km,
              cast(departs as timestamp) as depart_time, cast(arrives as timestamp) as arrive_time,
              cast(null as string) as origin_purpose, cast(null as string) as mode,
              cast(null as double) as distance_miles, cast(null as string) as unreadable,
              cast(null as double) as dest_lat, cast(null as double) as dest_lon,
              cast(null as double) as origin_lat, cast(null as double) as origin_lon,
              cast(null as integer) as depart_time_offset, cast(null as integer) as arrive_time_offset
          from (values
              (1, 1, 'a', '2024-03-04 08:00:00', '2024-03-04 08:30:00', 'Office', 1.609344),
              (1, 2, 'a', '2024-03-04 08:00:00', '2024-03-04 08:30:00', 'Office', 1.609344),
              (2, 1, 'a', '2024-03-04 09:00:00', '2024-03-04 08:55:00', 'zoo', -1),
              (3, 1, null, '2024-03-04 09:00:00', null, 'Office', null),
              (4, 1, 'a', '1970-01-01 00:00:00', '2024-03-04 08:55:00', 'Office', null)
          ) as t (row_digest, row_ordinal, person_id, departs, arrives, dest_purpose, distance_km))
    given:
      - input: ref('stg_silic__settings')
        rows: []
      - input: ref('stg_silic__terms')
        rows:
          - {kind: purpose, written: Office, meaning: work, activity_code: 1}
          - {kind: purpose, written: zoo, is_unknown: true}
    expect:
      format: csv
      rows: |
        row_digest,dest_purpose,dest_activity,distance_miles,arrival_fault,left_out
        1,work,1,1,,
        1,work,1,1,,repeated_row
        2,other,4,,arrival_before_departure,
        3,work,1,,missing_arrival,missing_id
        4,work,1,,trip_over_24_hours,impossible_departure
