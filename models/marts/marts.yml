models:
  - name: person_attributes
    description: >
      A row per person in trips, points or persons: `predicted_<attribute>`, `p_<attribute>_<class>`, and
      the user's own columns from persons.
    columns:
      - name: person_id
        description: The id, as text.
      - name: status
        description: "`ok`, or why there is no prediction."
      - name: n_days
        description: The person's diary days.
      - name: method
        description: "What produced the prediction: `survey`, `panel`, `llm` or `llm_panel`."
      - name: model_version
        description: The model's name and a digest of its weights.

  - name: trips_enriched
    description: Every trip row exactly once, with its own columns and the person's predictions.
    config: &view
      meta: {kind: view}
    columns:
      - name: row_digest
        description: A digest of the row's contents. With `row_ordinal`, it is the row's key.
      - name: row_ordinal
        description: Numbers the rows that have the same digest, from 1.
      - name: status
        description: The person's status, or `no_person_id`.

  - name: silic_trip_rows
    description: The rows behind `trips_enriched`, so that predictions are stored once a person.
    config: &by_person
      meta: {by_person: true}

  - name: points_enriched
    description: Every point exactly once, with its own columns and the person's predictions.
    config: *view

  - name: silic_point_rows
    description: The rows behind `points_enriched`.
    config: *by_person

  - name: stays
    description: A row per stay found in the points, with its place and purpose.
    config: *by_person
    columns:
      - name: arrival
        description: "How the person got there: `first`, `tracked`, `sparse` or `unknown`."

  - name: person_beliefs
    description: What the LLM took to be each person's attitude, subjective norm and perceived control.

  - name: llm_usage
    description: Requests, tokens, cost and failures, for each build and step that used the cache.

  - name: zone_demographics
    description: Each class's share of adults, overall and by zone, with its interval.

  - name: travel_by_group
    description: Each class's weekday travel by mode, purpose and time, overall and by zone.

  - name: evaluation
    description: The last evaluation's scores, by method, attribute and class.

  - name: person_rewards
    description: A row per person and reward model fitted.
    config: *by_person
    columns:
      - name: reward_model
        description: "`hourly` or `paper`."
      - name: theta
        description: The reward's weights, 173 for `hourly` and 31 for `paper`.
      - name: kl
        description: KL divergence from the observed policy to the fitted one (equation 8).
      - name: l1
        description: L1 distance between those policies (equation 9).
      - name: iterations
        description: The optimiser's steps.
      - name: converged
        description: Whether the largest gradient fell to 1e-4.
      - name: is_guided
        description: Whether an LLM gave the initial weights or the directions.

  - name: person_features
    description: >
      A row per person with a diary day: the paper's diary features (table 5) and context (table 6).

  - name: activity_days
    description: A row per diary day.
    config: *by_person
    columns:
      - name: activities
        description: A digit for each hour from midnight. 0 home, 1 work, 2 education, 3 errand, 4 leisure.

  - name: activity_hours
    description: A row per hour of each diary day. These are the states of the decision problem.
    config: *view
    columns:
      - name: activity
        description: What fills most of the hour. Travel counts toward its destination.
      - name: is_first
        description: Whether the day's first activity still goes on.
      - name: activity_count
        description: Starts at 1, and rises when the hourly activity changes.

  - name: input_problems
    description: A row per input row and fault, with what was done about it.
    columns:
      - name: input
        description: The setting that gave the input.
      - name: row_digest
        description: With `row_ordinal`, the row's key, as in `trips_enriched`.
      - name: id
        description: The row's `person_id` or `zone_id`.
      - name: detail
        description: The trip's times and the value at fault, to find the row in the source.

  - name: silic_build
    description: One row about the build that wrote the marts.
    columns:
      - name: format_version
        description: The version of the tables' layout.

unit_tests:
  - name: silic_the_count_rises_when_the_activity_changes
    model: activity_hours
    given:
      - input: ref('activity_days')
        rows: [{person_id: a, activities: "110000000223444444444440"}]
    expect:
      format: csv
      rows: |
        activity,is_first,activity_count
        work,true,1
        work,true,1
        home,false,2
        home,false,2
        home,false,2
        home,false,2
        home,false,2
        home,false,2
        home,false,2
        education,false,3
        education,false,3
        errand,false,4
        leisure,false,5
        leisure,false,5
        leisure,false,5
        leisure,false,5
        leisure,false,5
        leisure,false,5
        leisure,false,5
        leisure,false,5
        leisure,false,5
        leisure,false,5
        leisure,false,5
        home,false,6
