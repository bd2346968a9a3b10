import pytest

from reader.test_files import zipped
from reader.test_labels import LABELS
from reader.test_landing import CLEAN
from silic.errors import SilicError
from silic.inputs.contract import PERSONS
from silic.inputs.presets.surveys import survey_files

NHTS = {
    "tripv2pub.csv": "HOUSEID,PERSONID,TRIPID,TRAVDAY,STRTTIME,ENDTIME,WHYFROM,WHYTO,"
    "TRPTRANS,TRPMILES\n"
    "90,01,01,02,2340,0020,03,12,08,-9\n90,1,2,2,130,145,12,1,20,1.5\n"
    "90,02,01,02,0800,0810,01,06,09,1\n",
    "perv2pub.csv": "HOUSEID,PERSONID,WTPERFIN,R_AGE,R_SEX,WORKER,PRMACT\n"
    "90,01,3.5,67,02,02,05\n90,02,1,9,01,-1,-1\n",
    "hhv2pub.csv": "HOUSEID,HOMETYPE,URBRUR,HHFAMINC\n90,03,02,06\n90,03,02,06\n",
}
PSRC_CODES = {
    "2017-5-Trip.csv": "hhid,personid,depart_time_timestamp,arrival_time_timestamp,o_purpose,"
    "d_purpose,mode_type,trip_path_distance\n"
    "90,9001,2017-05-30 23:40:00,2017-05-31 00:20:00,10,50,5,-9998\n",
    "2017-2-Person.csv": "hhid,personid,pernum,age,gender,employment,hh_wt_revised\n"
    "90,9001,1,10,2,6,3.5\n90,9002,2,2,1,995,3.5\n",
    "2017-1-Household.csv": "hhid,res_type,hhincome_detailed,hhincome_followup\n90,4,11,3\n",
}
PSRC_LABELS = {
    "Household_Travel_Survey_Trips.csv": "household_id,person_id,depart_date,depart_time_hour,"
    "depart_time_minute,arrive_date,arrival_time_hour,arrival_time_minute,origin_purpose,"
    "dest_purpose,mode_class\n90,9001,2023/05/30 00:00:00+00,23,40,2023/05/31,0,20,"
    "Went to primary workplace,Went to restaurant to eat/get take-out,Transit\n",
    "Household_Travel_Survey_Persons.csv": "household_id,person_id,pernum,age,gender,employment,"
    "person_weight\n90,9001,1,65-74 years,Girl/Woman (cisgender or transgender),Retired,3.5\n"
    "90,9002,2,5-11 years,Male,Missing Response,1\n",
    "Household_Travel_Survey_Households.csv": "household_id,res_type,hhincome_broad\n"
    '90,Building with 4 or more apartments/condos,"$50,000-$74,999"\n',
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    return str(folder)


@pytest.mark.parametrize(
    ("survey", "files"), [("nhts", NHTS), ("psrc", PSRC_CODES), ("psrc", PSRC_LABELS)]
)
def test_a_surveys_own_files_give_its_adults(read, tmp_path, survey, files):
    given = survey_files(survey, write(tmp_path, files))
    assert survey_files(survey, given["trips"]) == given
    trip = min(read(given=given["trips"], format=survey), key=lambda row: row["depart_time"])
    [person] = read(given=given["persons"], contract=PERSONS, format=survey)
    [label] = read(given=given["labels"], contract=LABELS, format=survey)
    assert trip["person_id"] == person["person_id"] == label["person_id"]
    assert (trip["origin_purpose"], trip["dest_purpose"], trip["mode"]) == (
        "work",
        "meal",
        "transit",
    )
    assert (trip["arrive_time"] - trip["depart_time"]).total_seconds() == 2400
    assert (trip["distance_miles"], trip.get("unreadable")) == (None, None)
    assert [person[name] for name in ("household_id", "is_primary", "weight", "housing_type")] == [
        *("90", True, 3.5, "apartment")
    ]
    assert [label[name] for name in list(LABELS.optional)[:4]] == [
        *("female", "65+", "50k_100k", "retired")
    ]


def test_an_nhts_day_runs_to_four_in_the_morning(read):
    rows = read(zipped(NHTS), "csv.zip", format="nhts")
    assert sorted((row["depart_time"].strftime("%F %a %R"), row["person_id"]) for row in rows) == [
        ("2022-10-10 Mon 23:40", "90-01"),
        ("2022-10-11 Tue 01:30", "90-01"),
    ]


def test_a_file_in_our_own_layout_needs_no_other_format(read):
    assert read(CLEAN, format="nhts") == read(CLEAN)


def test_a_folder_without_the_survey_is_named(tmp_path):
    with pytest.raises(SilicError, match="holds no trip file of the survey nhts"):
        survey_files("nhts", write(tmp_path, {"x.csv": CLEAN}))
