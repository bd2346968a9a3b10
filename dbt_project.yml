name: silic
version: "0.4.0"
require-dbt-version: [">=1.11.0", "<2.0.0"]
profile: silic

model-paths: [models, python_models]
test-paths: [tests/dbt]

flags:
  send_anonymous_usage_stats: false
  # Logging each query slows a small build. --log-level-file debug brings it back.
  log_level_file: info
query-comment: null

on-run-end:
  - "{{ silic.silic_record_failure(results) }}"
  - "{{ silic.silic_summary(results) }}"

# In another project, whose profile has another name, the tables keep to a schema of their own.
models:
  silic:
    +materialized: "{{ 'silic_working' if target.type == 'duckdb' else 'table' }}"
    +file_format: parquet  # for Spark
    +schema: "{{ (none if target.profile_name == 'silic' else 'silic') | as_native }}"
    marts:
      +materialized: "{{ 'silic_mart' if target.type == 'duckdb' else 'table' }}"

seeds:
  silic:
    +schema: "{{ (none if target.profile_name == 'silic' else 'silic') | as_native }}"
    # Synthetic people from `silic simulate`. The landing step reads these files, like any input.
    demo:
      +enabled: false

unit_tests:
  silic:
    +enabled: "{{ (target.profile_name == 'silic') | as_bool }}"
