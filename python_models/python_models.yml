models:
  - name: stg_silic__landing
    description: >
      Checks the settings and lands each input as a typed table, `silic_input__<name>`, with a key
      for every row. Its own single row describes the build.
    config:
      meta: {step: Reading the inputs}
      # dbt would give a Python model its own `table`, whatever the project's default.
      materialized: &working "{{ 'silic_working' if target.type == 'duckdb' else 'table' }}"
      post_hook: &stop "{{ silic.silic_stop_on_error() }}"
    columns:
      - {name: settings, description: "Every setting, as JSON."}
      - {name: settings_digest, description: "A digest of all that shapes a person's results, other than their own rows."}
      - {name: facts, description: "The classes, and what the inputs hold, as JSON."}

  - name: int_silic__traces
    description: A row per stale person with points, with their stays, covered days and faulty fixes.
    config: {meta: {step: Finding stays}, materialized: *working, post_hook: *stop}

  - name: int_silic__places
    description: >
      A row per visit of the people who have coordinates or lack purposes, with its place, purpose
      and zone. Visit 0, before the first trip, also describes the home.
    config:
      meta: {step: Finding places and purposes, in_slices: true}
      materialized: &by_person "{{ 'silic_by_person' if target.type == 'duckdb' else 'table' }}"
      post_hook: *stop

  - name: int_silic__rewards
    description: A row per person and reward model, fitted by maximum causal entropy IRL.
    config: {meta: {step: Fitting rewards}, materialized: *by_person, post_hook: *stop}
    columns:
      - {name: traits, description: "What the attribute model reads of the hourly reward."}

  - name: int_silic__scores
    description: A row per person with a reward, from the embedded attribute model.
    config:
      meta: {step: Predicting attributes, in_slices: true}
      materialized: *by_person
      post_hook: *stop
    columns:
      - {name: probabilities, description: "In the order of the declared classes."}

  - name: int_silic__answers
    description: A row per person whom the LLM was asked about, with its answers or why there are none.
    config: &plain {materialized: *working, post_hook: *stop}

  - name: int_silic__usage
    description: What each build has spent, from the record in the LLM cache.
    config: *plain

  - name: int_silic__refined
    description: >
      Everybody's probabilities after labels and the census have been brought to bear. It has no
      rows when there are neither.
    config: *plain

  - name: int_silic__zone_demographics
    description: The rows of `zone_demographics`.
    config: {<<: *plain, meta: {step: Estimating by zone and group}}

  - name: int_silic__travel_by_group
    description: The rows of `travel_by_group`.
    config: *plain

  - name: int_silic__evaluation
    description: The rows of `evaluation`. It does no work unless an evaluation was asked for.
    config: *plain
