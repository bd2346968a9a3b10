models:
  - name: stg_silic__landing
    description: >
      Checks the settings and lands each input as a typed table, `silic_input__<name>`, with a key
      for every row. Its own single row describes the build, or says what the user must mend.
    config: {meta: {step: Reading the inputs}}
    columns:
      - {name: error, data_type: varchar, description: "The user's mistake and its cure, if any."}
      - {name: settings, data_type: varchar, description: "Every setting, as JSON."}
      - {name: settings_digest, data_type: varchar, description: "A digest of all that shapes a person's results, other than their own rows."}
      - {name: silic_version, data_type: varchar, description: "The library's version."}
      - {name: model_version, data_type: varchar, description: "The attribute model's name and digest."}
      - {name: min_days, data_type: integer, description: "Diary days that a person needs."}
      - {name: own_columns, data_type: varchar, description: "The columns given in each input, as JSON."}

  - name: int_silic__rewards
    description: A row per person and reward model, fitted by maximum causal entropy IRL.
    config: {meta: {step: Fitting rewards}}
    columns:
      - {name: person_id, data_type: varchar}
      - {name: fingerprint, data_type: bigint}
      - {name: reward_model, data_type: varchar}
      - {name: theta, data_type: "float[]"}
      - {name: traits, data_type: "float[]", description: "What the attribute model reads of the hourly reward."}
      - {name: kl, data_type: double}
      - {name: l1, data_type: double}
      - {name: iterations, data_type: integer}
      - {name: converged, data_type: boolean}

  - name: int_silic__scores
    description: A row per person with a reward, from the embedded attribute model.
    config: {meta: {step: Predicting attributes}}
    columns:
      - {name: person_id, data_type: varchar}
      - {name: fingerprint, data_type: bigint}
      - {name: probabilities, data_type: "double[]", description: "In the order of the seed `silic_attributes`."}
