"""Land every input of a build as a table `silic_input__<name>`."""

import re
from dataclasses import dataclass, field
from typing import Any

from duckdb import DuckDBPyConnection

from silic.attributes.model import Classes, probability_column
from silic.errors import SilicError, suggest
from silic.inputs import contract as contracts
from silic.inputs.contract import Contract, plain_name
from silic.inputs.landing import Reader, land
from silic.inputs.naming import known_names
from silic.inputs.quoting import identifier
from silic.settings import Settings, name_setting
from silic.warehouse.forgetting import drop_forgotten
from silic.warehouse.panel_survey import add_panel_survey

_ADDED = ("status", "n_days", "method", "model_version", "is_purpose_inferred", "dest_place_id")
_ADDED_WITH_POLYGONS = ("origin_zone", "dest_zone")
_DESCRIBED = (contracts.TRIPS, contracts.POINTS, contracts.PERSONS, contracts.ZONES)
_SPELT_TIME = re.compile("(input_)+(depart_time|arrive_time|tracked_at)")


@dataclass
class Landed:
    connection: DuckDBPyConnection
    schema: tuple[str, str]
    settings: Settings
    classes: Classes
    own_columns: dict[str, list[str]] = field(default_factory=dict)

    def table(self, name: str) -> str:
        return identifier(*self.schema, f"silic_input__{name}")

    def has(self, name: str, condition: str = "true") -> bool:
        found = f"select 1 from {self.table(name)} where {condition} limit 1"
        return bool(self.connection.sql(found).fetchall())

    def land_all(self, terms: list[tuple[str, ...]], places: list[tuple[str, ...]]) -> None:
        inputs = self._contracts()
        self._check_mapping_keys(inputs)
        self._land_terms(terms)
        for contract in inputs:
            reader = Reader(self.connection, self.settings, self._is_output)
            given = getattr(self.settings, contract.name)
            self.own_columns[contract.name] = land(
                reader, contract, given, self.table(contract.name)
            )
        self._check_mapping_values()
        self._keep_known_places(places)
        drop_forgotten(self.connection, self.schema)
        add_panel_survey(self)

    def facts(self) -> dict[str, Any]:
        """What the SQL is shaped by."""
        return {
            "classes": self.classes,
            "attributes": {
                attribute: [{"name": n, "column": probability_column(attribute, n)} for n in names]
                for attribute, names in self.classes.items()
            },
            "own_columns": self.own_columns,
            "unread_columns": {c.name: self._unread_columns(c) for c in _DESCRIBED},
            "types": {
                name: list(map(str, self.connection.sql(f"from {self.table(name)}").types))
                for name in ("trips", "points")
            },
            "spelt_times": {
                name: list(filter(_SPELT_TIME.fullmatch, columns))
                for name, columns in self.own_columns.items()
            },
            "has_polygons": self._has_polygons(),
            "has_offsets": self.has("trips", "depart_time_offset is not null")
            or self.has("points"),
            "has_coordinates": self.has("trips", "dest_lat is not null") or self.has("points"),
        }

    def surroundings_digest(self) -> list[str]:
        """Any change to the stops, the places or a map of zones may change anybody's results."""
        names = ["transit_stops", "pois", *["zones"] * self._has_polygons()]
        digest = "select cast(sum(row_digest) as varchar) from {}"
        return [self.connection.sql(digest.format(self.table(n))).fetchall()[0][0] for n in names]

    def _contracts(self) -> list[Contract]:
        # Zones come first: whether they have polygons decides which names the trips may keep.
        return [
            *(contracts.ZONES, contracts.TRIPS, contracts.POINTS, contracts.PERSONS),
            *(contracts.TRANSIT_STOPS, contracts.POIS),
            contracts.labels_contract(self.classes),
            contracts.zone_shares_contract(self.classes),
            contracts.TRIPS._replace(name="panel_trips"),
            contracts.PERSONS._replace(name="panel_persons"),
        ]

    def _unread_columns(self, contract: Contract) -> list[str]:
        known = known_names(contract, self.settings.columns)
        own = [n for n in self.own_columns[contract.name] if n != self.settings.report_zone]
        return [name for name in own if plain_name(name.removeprefix("input_")) not in known]

    def _has_polygons(self) -> bool:
        return "polygon" in self.own_columns.get("zones", [])

    def _is_output(self, name: str) -> bool:
        return (
            name in _ADDED
            or (name in _ADDED_WITH_POLYGONS and self._has_polygons())
            or any(name == f"predicted_{a}" or name.startswith(f"p_{a}_") for a in self.classes)
        )

    def _check_mapping_keys(self, inputs: list[Contract]) -> None:
        known = [name for contract in inputs for name in contract.mappable]
        known += [f"{contract.name}.{name}" for contract in inputs for name in contract.mappable]
        for key in sorted(self.settings.columns.keys() - set(known)):
            raise SilicError(
                f"{name_setting('columns')} names {key}, which is no column of silic's."
                f"{suggest(key, known)} Put silic's name first: {{person_id: your_column}}."
            )

    def _check_mapping_values(self) -> None:
        # A mapped column passes through under its own name, perhaps prefixed.
        names = [name for own in self.own_columns.values() for name in own]
        found = set(map(plain_name, names))
        for key, name in self.settings.columns.items():
            if not found & {plain_name(name), plain_name(f"input_{name}")}:
                raise SilicError(
                    f"{name_setting('columns')} maps {key} to {name}, but no input has that column."
                    f"{suggest(name, names)}"
                )

    def _land_terms(self, seed: list[tuple[str, ...]]) -> None:
        table = self.table("terms")
        self.connection.execute(
            f"create or replace table {table} (kind text, term text, meaning text)"
        )
        for kind, mapping in (("purpose", self.settings.purposes), ("mode", self.settings.modes)):
            known = {term: meaning for seed_kind, term, meaning in seed if seed_kind == kind}
            for term, meaning in mapping.items():
                if meaning.lower() not in known:
                    raise SilicError(
                        f"{name_setting(kind + 's')} maps {term!r} to {meaning!r}. "
                        f"Map it to one of: {', '.join(sorted(set(known.values())))}."
                    )
                self.connection.execute(
                    f"insert into {table} values (?, ?, ?)", [kind, term, known[meaning.lower()]]
                )

    def _keep_known_places(self, seed: list[tuple[str, ...]]) -> None:
        """Only a purpose is kept of each place: its name or category could reveal a faith."""
        table, (categories, purposes) = self.table("pois"), zip(*seed, strict=True)
        self.connection.execute(
            f"""
            create or replace table {table} as
            select lat, lon, purpose, cast(hash(lat, lon, purpose) >> 1 as bigint) as row_digest
            from (select lat, lon, category from {table})
            join (select unnest($categories) as known, unnest($purposes) as purpose)
                on regexp_replace(lower(category), '[ -]+', '_', 'g') = known
            """,
            {"categories": list(categories), "purposes": list(purposes)},
        )
        if self.settings.pois and not self.has("pois"):
            raise SilicError(
                f"pois: no category in {self.settings.pois} is one that silic knows. Use those of "
                "OpenStreetMap or Overture, such as supermarket, restaurant or park."
            )
