silic:
  target: local
  outputs:
    local:
      type: duckdb
      path: "{{ var('silic_database', env_var('SILIC_DATABASE', 'silic.duckdb')) }}"
      # DuckDB and the Python models already use every core.
      threads: 1
      plugins:
        - module: silic.warehouse.database
    # silic run --engine spark starts the session.
    spark:
      type: spark
      method: session
      host: localhost
      schema: silic
      threads: 2
