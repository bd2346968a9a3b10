import pytest

from silic.errors import SilicError
from silic.inputs.contract import labels_contract, zone_shares_contract

CLASSES = {
    "gender": ["female", "male"],
    "age_band": ["18-44", "45-64", "65+"],
    "income_band": ["under_50k", "50k_100k", "100k_plus"],
    "employment": ["employed", "not_employed", "retired"],
    "vehicles": ["0", "1", "2+"],
    "hours": ["Full time", "Other"],
}
LABELS, SHARES = labels_contract(CLASSES), zone_shares_contract(CLASSES)


def labels(column, values):
    return f"person_id;{column}\n" + "".join(f"{n:02};{v}\n" for n, v in enumerate(values))


@pytest.mark.parametrize(
    ("column", "attribute", "expected"),
    [
        ("Sex", "gender", {"F": "female", " WOMAN ": "female", "m": "male", "Non-binary": None}),
        (
            "age",
            "age_band",
            {"18": "18-44", "44.9": "18-44", "45": "45-64", "25-34 years": "18-44"}
            | {"65+": "65+", "85 years or older": "65+", "45 to 64": "45-64", "18_44": "18-44"}
            | {"12": None, "35-45": None, "999": None, "Under 25": None, "-9": None},
        ),
        (
            "Income",
            "income_band",
            {"4.99995E+04": "under_50k", "50000": "50k_100k", "$100,000": "100k_plus"}
            | {"$50,000-$74,999": "50k_100k", "$25,000 to $50,000": "under_50k", "0": "under_50k"}
            | {"Less than $10,000": "under_50k", "75-100K": "50k_100k", "100K Plus": "100k_plus"}
            | {"Under 50k": "under_50k", "$40,000-$60,000": None, "$75,000 or more": None},
        ),
        (
            "employment",
            "employment",
            {"Full time": "employed", "Employed part time (paid)": "employed", "RETIRED": "retired"}
            | {"unemployed": "not_employed", "Not Employed": "not_employed"},
        ),
        ("vehicles", "vehicles", {"0": "0", "1.0": "1", "2": "2+", "5": "2+"}),
        ("hours", "hours", {"full-time": "Full time", "other": "Other", "part time": None}),
    ],
)
def test_a_label_lands_as_its_class_or_is_noted(read, column, attribute, expected):
    rows = read(labels(column, expected), contract=LABELS)
    assert dict(zip(expected, (row[attribute] for row in rows), strict=True)) == expected
    assert ["unreadable" in row for row in rows] == [name is None for name in expected.values()]


def test_no_answer_is_unknown_and_no_fault(read):
    rows = read(labels("gender", ["Prefer not to answer", "Don't know", "NA", ""]), contract=LABELS)
    assert [(row["gender"], row.get("unreadable")) for row in rows] == [(None, None)] * 4


@pytest.mark.parametrize(
    ("column", "values", "message"),
    [
        ("gender", [1, 2], "codes for any class of gender"),
        ("age", [1, 5, 12, 99], "codes for any class of age_band"),
        ("income", [1, 4, 11], "codes for any class of income_band"),
        ("employment", ["x", "y", "retired"], "most of column employment .* not_employed"),
        ("colour", ["red"], "no column gender.* Or give one of age_band"),
    ],
)
def test_labels_that_cannot_be_told_stop_the_build(read, column, values, message):
    with pytest.raises(SilicError, match=message):
        read(labels(column, values), contract=LABELS)


def test_zone_shares_land_under_the_declared_names(read):
    text = "zone_id,attribute,class,share,unit\n" + (
        "1,Sex,F,51%,\n2,age,18-24,120,Persons\n2,age,25-34,120,\n3,income,<50k,0.4,Households\n"
    )
    rows = read(text, contract=SHARES)
    assert [
        (r["attribute"], r["class"], r["share"], r["unit"], r["row_ordinal"]) for r in rows
    ] == [
        ("gender", "female", 0.51, "adults", 1),
        ("age_band", "18-44", 120, "adults", 1),
        ("age_band", "18-44", 120, "adults", 1),
        ("income_band", "under_50k", 0.4, "households", 1),
    ]


def test_a_census_band_across_two_classes_stops_the_build(read):
    with pytest.raises(SilicError, match="'40-49', which spans 18-44 and 45-64"):
        read("zone_id,attribute,class,share\n1,age,40-49,3\n", contract=SHARES)


def test_census_bands_that_overlap_within_a_zone_stop_the_build(read):
    text = "zone_id,attribute,class,share\n1,age,65+,3\n{},age,75 and over,1\n"
    assert len(read(text.format(2), contract=SHARES)) == 2
    with pytest.raises(SilicError, match=r"both '65\+' and '75 and over', which overlap"):
        read(text.format(1), contract=SHARES)
    text = "zone_id,attribute,class,share\n1,employment,Employed,6\n1,employment,full-time,4"
    with pytest.raises(SilicError, match="both 'Employed' and 'full-time'"):
        read(text, contract=SHARES)
