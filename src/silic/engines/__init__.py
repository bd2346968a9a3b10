"""SQLMesh and Spark, which run the same dbt project."""
