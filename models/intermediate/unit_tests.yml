unit_tests:
  - name: silic_an_overlap_cuts_the_earlier_trip
    model: int_silic__legs
    overrides:
      macros:
        silic.silic_is_stale: "true"
        silic.silic_fact: true
        silic.silic_setting: null
        silic.silic_own_columns: []
    given:
      - input: ref('stg_silic__settings')
        rows: []
      - input: ref('int_silic__people')
        rows: []
      - input: ref('int_silic__stays')
        rows: []
      - input: ref('stg_silic__trips')
        format: csv
        rows: |
          person_id,row_digest,depart_time,arrive_time,depart_offset,arrive_offset,origin_activity,dest_activity,arrival_fault,left_out
          a,1,2024-03-04 08:20:00,2024-03-04 08:10:00,0,0,3,0,arrival_before_departure,
          a,2,2024-03-04 08:00:00,2024-03-04 08:30:00,0,0,1,4,,
          a,3,2024-03-04 08:10:00,2024-03-04 08:15:00,0,0,0,2,,repeated_row
          b,4,2024-03-04 08:05:00,2024-03-04 08:06:00,0,0,,1,,
    expect:
      format: csv
      rows: |
        row_digest,trip_number,elapsed_seconds,overlaps_next,previous_activity
        2,1,1200,true,1
        1,2,,false,4
        4,1,60,false,0

