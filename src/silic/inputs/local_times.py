"""Turn an input's time columns into local clock time and an offset from UTC."""

from collections.abc import Mapping
from functools import reduce
from operator import or_

from duckdb import DuckDBPyRelation

from silic.errors import SilicError
from silic.inputs import clocks
from silic.inputs.contract import Contract
from silic.inputs.date_order import choose_date_order, find_example
from silic.inputs.time_parts import SHARES_DATE
from silic.inputs.times import Spelling, read_time
from silic.inputs.workspace import Workspace
from silic.settings import Settings, name_setting

# A longer trip is likelier to be a slip, such as 09:00 to 08:55, than to have crossed midnight.
_LONGEST_OVERNIGHT = "interval 12 hours"


def read_times(
    workspace: Workspace,
    rows: DuckDBPyRelation,
    contract: Contract,
    spellings: Mapping[str, Spelling],
    degrees: Mapping[str, str],
    settings: Settings,
) -> list[dict[str, str]]:
    """SQL in steps, each adding columns. The last gives `_local_<name>` and `_offset_<name>`.

    `degrees` has the SQL for the coordinates that the rows have.
    """
    types = dict(zip(rows.columns, map(str, rows.types), strict=True))
    texts = [name for name in spellings if types[name] == "VARCHAR"]
    spelling = reduce(or_, spellings.values())
    order = choose_date_order(rows, texts, spelling, settings.date_order)
    places = [(degrees[y], degrees[x]) for y, x in contract.places if {y, x} <= degrees.keys()]
    is_all_written = not spelling & (Spelling.LOCAL | Spelling.UTC)

    zones = clocks.Zones([settings.timezone]) if settings.timezone else None
    if zones is None and not is_all_written:
        zones = clocks.find_zones(workspace.connection, rows, places)
    if zones is None and Spelling.UTC in spelling:
        is_text = any(Spelling.UTC in spellings[name] for name in texts)
        like = f" such as {find_example(rows, texts, Spelling.UTC)}" if is_text else ""
        if not any(types[name].startswith(("VARCHAR", "TIMESTAMP")) for name in spellings):
            like = ", since a number is an epoch (give a clock such as 805 as text)"
        raise NoZoneError(f"holds UTC times{like}, and activities follow the local clock.")
    if zones is None and not is_all_written and contract.family == "points":
        raise NoZoneError("holds local times, and no lat and lon in decimal degrees show a zone.")

    written, offsets, local = {}, {}, {}
    function = zones and not is_all_written and clocks.offset_function(workspace, zones)
    for name, own_spelling in spellings.items():
        clock, shift, offset = f"_clock_{name}", f"_shift_{name}", f"_offset_{name}"
        own_spelling |= spelling & Spelling.SERIAL
        written[clock], written[shift] = read_time(name, types[name], own_spelling, order)
        is_arrival = name == "arrive_time"
        if is_arrival and SHARES_DATE in types:
            clock = f"""if(
                {SHARES_DATE} and {clock} < _clock_depart_time - {_LONGEST_OVERNIGHT},
                {clock} + interval 1 day, {clock}
            )"""
        found = shift if is_all_written else "null::int"
        if zones and function:
            cell = clocks.cell(places[::-1] if is_arrival else places) if zones.names[1:] else "-1"
            is_later = f"{clock} < _clock_depart_time" if is_arrival else "false"
            meaning = (
                f"case when {shift} = 0 then {clocks.AS_UTC} "
                f"when {is_later} then {clocks.AS_LATER} else {clocks.AS_EARLIER} end"
            )
            seconds = f"coalesce(epoch_us({clock}) // 1000000, 0)"
            found = f"if({shift} <> 0, {shift}, {function}({cell}, {seconds}, {meaning}))"
        offsets[offset] = f"if({clock} is null, null, {found})"
        shifted = f"make_timestamp(epoch_us({clock}) + {offset}::bigint * 1000000)"
        local[f"_local_{name}"] = f"if({shift} = 0, {shifted}, {clock})"
    return [written, offsets, local]


class NoZoneError(SilicError):
    """The times need a zone, and neither the settings nor the coordinates give one."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{cause} Set {name_setting('timezone')} to the travellers' zone, "
            "such as America/Chicago."
        )
