name: silic
version: "0.1.0"
require-dbt-version: [">=1.11.0", "<2.0.0"]
profile: silic

model-paths: [models, python_models]
test-paths: [tests/dbt]

flags:
  send_anonymous_usage_stats: false

on-run-end:
  - "{{ silic.silic_summary(results) }}"

models:
  silic:
    +materialized: table
