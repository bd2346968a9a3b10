models:
  - {name: stg_silic__trips, config: {materialized: view}}
  - {name: stg_silic__persons, config: {materialized: view}}
  - {name: stg_silic__zones, config: {materialized: view}}
  - {name: int_silic__diaries, config: {materialized: view}}
  - {name: int_silic__model_inputs, config: {materialized: view}}
  - {name: trips_enriched, config: {materialized: view}}
  - {name: activity_hours, config: {materialized: view}}
