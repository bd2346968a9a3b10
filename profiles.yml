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
