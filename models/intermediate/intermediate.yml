models:
  - name: int_silic__trips
    description: >
      A row per modelled trip, in each person's order. Times are local clock seconds since 1970, and
      activities are codes.
    config: {meta: {step: Cleaning trips}}
    columns:
      - name: travel_seconds
        description: Cut short at the next departure; null when the arrival cannot be used.
      - name: previous_activity
        description: The last trip's destination; for a first trip its origin, else home.

  - name: int_silic__people
    description: >
      A row per person in trips or persons, with the context of their home. Their own value wins
      over their zone's.
    columns:
      - name: person_id
        data_tests: [unique, not_null]
      - name: fingerprint
        description: >
          A digest of the person's trips, their context, the settings, the model and the version.
          Every person stage depends on nothing else, and carries it.

  - name: int_silic__days
    description: >
      A row per person and date on which a trip departs between 03:00 and the next 03:00, with the
      day's hourly activities and its features. The weekdays among them are the diary days.
    config: {meta: {step: Building diary days}}
    columns:
      - name: activities
        description: 24 activity codes, from midnight.

  - name: int_silic__statuses
    description: A row per person, with their number of diary days and whether they get a prediction.
    columns:
      - name: status
        data_tests:
          - accepted_values:
              arguments:
                values: [ok, no_trips, no_usable_trips, no_weekday_trips, too_few_days]

  - name: int_silic__diaries
    description: The diary days of the people who get a prediction. Rewards are fitted to these.
    config: {materialized: view}

  - name: int_silic__model_inputs
    description: >
      Every day with its person's context and reward. Training and prediction both read this.
    config: {materialized: view}

  - name: int_silic__features
    description: A row per person with a diary day, with the features of the paper's table 5.

  - name: int_silic__predictions
    description: A row per person, with a column for each declared attribute and class.
    columns:
      - name: person_id
        data_tests: [unique]

  - name: int_silic__problems
    description: A row per input row and fault.

  - name: int_silic__gate
    description: >
      One row of counts that comes after every intermediate model, and so after their tests. Every
      mart comes after it.
    config: {meta: {step: Writing the tables}}
