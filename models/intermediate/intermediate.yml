models:
  - name: int_silic__people
    description: A row per person in trips, points or persons, with what was stated about them.
    config:
      post_hook: "{{ silic.silic_withdraw_stale_people() }}"
    columns:
      - name: fingerprint
        description: >
          A digest of the person's rows, their context, the settings, the model and the code. Every
          person stage depends on nothing else.
      - name: is_stale
        description: Whether the person stages must work this person out, or hold them already.
      - name: is_panel
        description: Whether the person is of the separate survey, and only trains.

  - name: int_silic__fixes
    description: The usable points of the stale people who have no trips.
    config: &view
      materialized: "{{ 'silic_working' if target.type == 'duckdb' else 'view' }}"
      meta: {kind: view}

  - name: int_silic__stays
    description: A row per stay, with the move that led to it. Times are UTC seconds since 1970.
    config: &by_person
      materialized: "{{ 'silic_by_person' if target.type == 'duckdb' else 'table' }}"

  - name: int_silic__legs
    description: >
      A row per given or detected trip, in each person's order, with purposes as stated. Times are
      local clock seconds since 1970, and activities are codes.
    config: {<<: *by_person, meta: {step: Cleaning trips}}
    columns:
      - name: elapsed_seconds
        description: Cut short at the next departure; null when the arrival cannot be used.
      - name: previous_activity
        description: The last trip's destination; for a first trip its origin, else home.
      - name: detection
        description: Null for a given trip; else `tracked`, `sparse` or `unknown`.

  - name: int_silic__visits
    description: What lies between the trips of the stale people who need places or purposes.
    config: *view

  - name: int_silic__trips
    description: The legs, each with a purpose, stated or inferred.
    config: *view

  - name: int_silic__homes
    description: >
      A row per person, with their home zone and its context. Their own value wins, then the
      distance to a given stop, then their zone's.

  - name: int_silic__days
    description: >
      A row per person and date on which a trip departs between 03:00 and the next 03:00, or which
      their points cover, with its hourly activities and features. The weekdays are the diary days.
    config: {<<: *by_person, meta: {step: Building diary days, in_slices: true}}
    columns:
      - name: activities
        description: 24 activity codes, from midnight.

  - name: int_silic__statuses
    description: A row per person, with their number of diary days and whether they get a prediction.

  - name: int_silic__diaries
    description: The diary days of the stale people who get a prediction. Rewards are fitted to these.
    config: *view

  - name: int_silic__model_inputs
    description: >
      Every day with its person's context and reward. Training and prediction both read this.
    config: *view

  - name: int_silic__features
    description: A row per person with a diary day, with the features of the paper's table 5.
    config: *by_person

  - name: int_silic__travel
    description: Each person's linked trips on diary days, counted by mode, purpose and hour.
    config: {<<: *by_person, meta: {in_slices: true}}

  - name: int_silic__row_problems
    description: A row per fault in a trip or a point.
    config: {<<: *by_person, meta: {has_rows_of_nobody: true}}

  - name: int_silic__done
    description: The fingerprints whose results every person stage holds. The next build reads it.

  - name: int_silic__labels
    description: A row per labelled person. Labels that disagree are unknown.

  - name: int_silic__zone_shapes
    description: A row per polygon, with its own zone and the zone that it is reported under.

  - name: int_silic__population
    description: >
      A row per person who gets a prediction, in order of household, with their final weight, their
      labels as class positions, and whether the LLM is asked about them.

  - name: int_silic__llm_inputs
    description: A row per trip, or day without one, of the people whom the LLM is asked about.
    config: *view

  - name: int_silic__evidence
    description: The population, with the embedded model's probabilities and the LLM's.
    config: *view

  - name: int_silic__household_days
    description: The model's inputs, with each person's place in the population.
    config: *view

  - name: int_silic__baseline_inputs
    description: The paper's tables 5 and 6 for the labelled households.
    config: *view

  - name: int_silic__filters
    description: The people and trips that are left after each of the paper's filters.
    config: *view

  - name: int_silic__predictions
    description: A row per person, with a column for each declared attribute and class.

  - name: int_silic__counted
    description: The people behind the estimates by zone and group.
    config: *view

  - name: int_silic__counted_travel
    description: Those people's travel.
    config: *view

  - name: int_silic__warnings
    description: A sentence for each thing that the user must know.
    config: *view

  - name: int_silic__problems
    description: A row per input row and fault.

  - name: int_silic__gate
    description: >
      One row of counts that comes after every intermediate model, and so after their tests. On
      DuckDB it replaces all the marts in its own transaction.
    config:
      meta: {step: Writing the tables}
      post_hook: "{{ silic.silic_publish() }}"
