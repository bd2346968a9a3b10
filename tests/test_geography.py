import numpy as np
import pyarrow as pa
import pytest
import shapely

from silic.gps.geography import TransitStops, Zones


def zones(**shapes):
    return Zones(list(shapes), [getattr(shape, "wkb", shape) for shape in shapes.values()])


@pytest.mark.parametrize("step", [1, -1])
def test_the_smallest_zone_wins_and_then_the_first_id(step):
    boxes = {"a": (0, 0, 2, 2), "b": (2, 0, 4, 2), "inner": (0.5, 0.5, 1, 1)}
    found = zones(**{name: shapely.box(*boxes[name]) for name in list(boxes)[::step]}).locate(
        pa.array([1.5, 1, 1, 0.7, 9, None]), pa.array([1.5, 3, 2, 0.7, 9, 1])
    )
    assert found.to_pylist() == ["a", "b", "a", "inner", None, None]


@pytest.mark.filterwarnings("error")
def test_faulty_polygons_are_mended_or_ignored():
    found = zones(
        bow=shapely.Polygon([(0, 0), (2, 2), (2, 0), (0, 2)]),
        flat=shapely.Polygon([(0, 5), (1, 5), (2, 5)]),
        endless=shapely.Polygon([(0, 5), (np.inf, 5), (2, 9)]),
        empty=shapely.Polygon(),
        point=shapely.Point(1, 5),
        junk=b"junk",
        missing=None,
    ).locate([1, 1, 0.1, 5], [0.2, 1.8, 1, 1])
    assert found.to_pylist() == ["bow", "bow", None, None]


def test_no_zones_and_no_points():
    assert zones().locate([1], [1]).to_pylist() == [None]
    assert zones(a=None).locate([1], [1]).to_pylist() == [None]
    assert zones(a=shapely.box(0, 0, 1, 1)).locate([], []).to_pylist() == []


@pytest.mark.parametrize(
    "shape",
    [
        shapely.box(179, 0, -179, 1),
        shapely.box(179, 0, 181, 1),
        shapely.box(-181, 0, -179, 1),
        shapely.box(179, 0, 180, 1) | shapely.box(-180, 0, -179, 1),
    ],
)
def test_a_zone_across_the_antimeridian(shape):
    assert zones(a=shape).locate([0.5] * 3, [179.5, -179.5, 0]).to_pylist() == ["a", "a", None]


def test_metres_to_the_nearest_stop():
    stops = TransitStops([0, 0, 60, np.nan], [179.999, -179.9, 10, 0])
    metres = stops.distance_m(pa.array([0, 60, None]), [-179.999, 10.01, 0])
    assert metres == pytest.approx([222.4, 556.0, np.nan], abs=0.1, nan_ok=True)
    assert np.isnan(TransitStops([], []).distance_m([1], [1])).all()
