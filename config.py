"""SQLMesh's entry point. Give settings such as trips="trips.csv"; with none, the demo runs."""

from silic.engines.sqlmesh import sqlmesh_config

config = sqlmesh_config()
