import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio.raw
import pyproj
import pytest
import shapely

from reader.test_files import zipped
from silic.errors import SilicError
from silic.inputs.contract import POINTS, POIS, TRANSIT_STOPS, ZONES

BOX = shapely.box(-122.4, 47.5, -122.3, 47.6)
FEET = "EPSG:2285"
IN_FEET = shapely.transform(
    BOX, pyproj.Transformer.from_crs(4326, FEET, always_xy=True).transform, interleaved=False
)


def write_layer(path, shape, crs, **options):
    shapes, ids = np.array([shape.wkb], object), [np.array(["06037"], object)]
    pyogrio.raw.write(path, shapes, ids, ["GEOID"], geometry_type="Polygon", crs=crs, **options)
    return path


def write_geoparquet(path, columns, **about):
    geo = {"version": "1.0.0", "primary_column": "outline"}
    geo["columns"] = {"outline": {"encoding": "WKB", "geometry_types": [], **about}}
    pq.write_table(pa.table(columns, metadata={"geo": json.dumps(geo)}), path)
    return path


def is_the_box(rows):
    [row] = rows
    shape = shapely.from_wkb(row["polygon"])
    return row["zone_id"] == "06037" and shape.bounds == pytest.approx(BOX.bounds, abs=1e-4)


@pytest.mark.parametrize("name", ["z.geojson", "z.gpkg", "z.shp"])
def test_polygons_land_in_degrees_from_any_stated_crs(read, tmp_path, name):
    (tmp_path / "plain").mkdir()
    write_layer(tmp_path / "plain" / name, IN_FEET, FEET)
    odd = (tmp_path / "plain").rename(tmp_path / "it's! [é];#")
    assert is_the_box(read(given=odd / name, contract=ZONES))


def test_a_shapefile_may_be_zipped_and_needs_its_crs(read, tmp_path):
    write_layer(tmp_path / "z.shp", IN_FEET, FEET)
    parts = {f"in/{path.name}": path.read_bytes() for path in tmp_path.iterdir()}
    assert is_the_box(read(zipped(parts), "z.zip", ZONES))
    (tmp_path / "z.prj").unlink()
    with pytest.raises(SilicError, match=r"^zones: \S*z.shp has coordinates .* projected"):
        read(given=tmp_path / "z.shp", contract=ZONES)


def test_geoparquet_follows_its_own_metadata(read, tmp_path):
    columns = {"tractid": ["06037"], "outline": [IN_FEET.wkb]}
    path = write_geoparquet(tmp_path / "z.parquet", columns, crs=pyproj.CRS(FEET).to_json_dict())
    assert is_the_box(read(given=path, contract=ZONES))


@pytest.mark.parametrize("text", [BOX.wkt, BOX.wkb_hex, f"SRID=2285;{IN_FEET.wkt}"])
def test_a_column_of_text_gives_polygons(read, text):
    assert is_the_box(read(f'zone_id,WKT\n06037,"{text}"\n', contract=ZONES))


def test_shapes_are_converted_safely_from_duckdbs_threads(read, database, tmp_path):
    database.execute("set threads = 4")
    for number in range(12):
        (tmp_path / f"{number}.csv").write_text(f'zone_id,wkt\n06037,"SRID=2285;{IN_FEET}"\n')
    rows = read(given=tmp_path, contract=ZONES)
    assert [is_the_box([row]) for row in rows] == [True] * 12


def test_a_broken_polygon_costs_only_itself(read):
    rows = read(
        f'zone_id,edge\n1,"{BOX}"\n2,POLY\n3,\n', contract=ZONES, columns={"polygon": "edge"}
    )
    assert [(row["polygon"], row.get("unreadable")) for row in rows[1:]] == [
        (None, "polygon: POLY"),
        (None, None),
    ]


def test_several_layers_need_a_name(read, tmp_path):
    for layer in ("a", "b"):
        path = write_layer(tmp_path / "z.gpkg", BOX, "EPSG:4326", layer=layer)
    with pytest.raises(SilicError, match=r"2 layers \(a, b\)"):
        read(given=path, contract=ZONES)
    assert is_the_box(
        read(given=write_layer(path, BOX, "EPSG:4326", layer="zones"), contract=ZONES)
    )


def test_trackintels_files_give_coordinates(read):
    time = "2024-01-10 16:00:00+00:00"
    [point] = read(f"id,user_id,tracked_at,geom\n0,a,{time},POINT (-122.3 47.6)\n", contract=POINTS)
    assert (point["lat"], point["lon"], point["tracked_at"].hour) == (47.6, -122.3, 8)
    ends = "MULTIPOINT ((-122.3 47.6), (-122.2 47.5))"
    [trip] = read(f'id,user_id,started_at,finished_at,geom\n0,a,{time},{time},"{ends}"\n')
    assert (trip["origin_lat"], trip["dest_lat"], trip["dest_lon"]) == (47.6, 47.5, -122.2)


@pytest.mark.parametrize("time", ["2024-01-10T08:00:00", "2024-01-10T08:00:00-08:00"])
def test_geojson_points_keep_their_clock(read, time):
    shape = {"type": "Point", "coordinates": [-122.3, 47.6]}
    feature = {"type": "Feature", "geometry": shape, "properties": {"uid": "007", "time": time}}
    text = json.dumps({"type": "FeatureCollection", "features": [feature]})
    [row] = read(text, "p.geojson", POINTS)
    assert (row["person_id"], row["tracked_at"].hour, row["lat"]) == ("007", 8, 47.6)


@pytest.mark.parametrize(
    "columns",
    [
        {"categories": [{"primary": "cafe", "alternate": ["bar"]}]},
        {"categories": ['{"alternate":["bar"],"primary":"cafe"}']},
        {"amenity": pa.nulls(1, pa.string()), "shop": ["cafe"]},
        {"other_tags": ['"disused:amenity"=>"bar","amenity"=>"cafe"']},
        {"fclass": ["cafe"]},
    ],
)
def test_extracts_of_places_give_a_category_and_a_point(read, tmp_path, columns):
    path = write_geoparquet(tmp_path / "p.parquet", columns | {"outline": [BOX.wkb]})
    [row] = read(given=path, contract=POIS)
    assert (row["category"], row["lon"], row["lat"]) == ("cafe", *BOX.point_on_surface().coords[0])


def test_a_gtfs_feed_gives_its_stops(read, tmp_path):
    feed = {"agency.txt": "agency_id\n1\n", "stops.txt": "stop_id,stop_lat,stop_lon\n1,47.6,-122\n"}
    (tmp_path / "feed").mkdir()
    for name, text in feed.items():
        (tmp_path / "feed" / name).write_text(text)
    [stop] = read(zipped(feed), "gtfs.zip", TRANSIT_STOPS)
    assert (stop["lat"], stop["lon"]) == (47.6, -122)
    assert read(given=tmp_path / "feed", contract=TRANSIT_STOPS) == [stop]


def test_the_smart_location_database_is_read_in_our_units(read):
    header = "OBJECTID,GEOID10,GEOID20,STATEFP,COUNTYFP,TRACTCE,BLKGRPCE,D1A,D1B,D3A,D4A\n"
    [row] = read(header + "1,6.0371E+10,6.0371E+10,6,37,1100,2,1,2.5,16.09344,-99999\n", "s", ZONES)
    assert (row["zone_id"], row["transit_distance_m"]) == ("060370011002", None)
    assert (row["housing_density"], row["population_density"]) == (640, 1600)
    assert (row["network_density"], row.get("unreadable")) == (pytest.approx(10), None)
