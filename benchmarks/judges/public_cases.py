"""Ten further public tables, with model-written checks that were fixed before the first run.

The tables are not part of the project. Save each as NAME.csv in a folder, and set `UNSEEN_PUBLIC` to that. A source
is a repository on GitHub, a commit and a path. Those of FiveThirtyEight are under CC BY 4.0.
"""

import gzip
import os
from pathlib import Path

from benchmarks.judges.export_cases import Export

FOLDER = os.environ.get("UNSEEN_PUBLIC")
_538, _PLOTLY, _VEGA = (
    "fivethirtyeight/data fcf572c",
    "plotly/datasets 0c447c4",
    "vega/vega-datasets cad8557",
)


def known(*names):
    cells = ", ".join(f"coalesce(\"{name}\", '')" for name in names)
    return f"({cells}) in (select {cells} from real)"


def percent(name):
    return f"cast(rtrim({name}, '%') as real)"


def day(name):
    """From m/d/yy."""
    rest = f"substr({name}, instr({name}, '/') + 1)"
    return f"julianday(printf('20%s-%02d-%02d', substr({name}, -2), cast({name} as int), cast({rest} as int)))"


TABLES = {
    "films": (f"{_538} bechdel/movies.csv", {
        "code": "code = year || binary",
        "passes_if_ok": "(clean_test = 'ok') = (binary = 'PASS')",
        "test_begins_with_clean": "test like clean_test || '%'",
        "inflation": '"budget_2013$" >= budget',
        "world_has_home": "domgross = '#N/A' or intgross = '#N/A' or intgross >= domgross",
        "one_deflator": 'domgross = \'#N/A\' or abs(1.0 * "domgross_2013$" / domgross - 1.0 * "budget_2013$" / budget) < 0.01',
        "decade": '"decade code" is case when year >= 2010 then 1 when year >= 2000 then 2 when year >= 1990 then 3 end',
    }),
    "congress": (f"{_538} congress-demographics/data_aging_congress.csv", {
        "age_days": "age_days = julianday(start_date) - julianday(birthday)",
        "age_years": "abs(age_years - age_days / 365.25) < 0.001",
        "term": known("congress", "start_date"),
        "chamber_within_all": "cmltv_chamber <= cmltv_cong",
        "old_enough": "age_years >= case chamber when 'Senate' then 28 else 23 end",
        "boomers": "(generation = 'Boomers') = (birthday between '1946-01-01' and '1964-12-31')",
        "id_has_initial": "substr(bioguide_id, 1, 1) = upper(substr(bioname, 1, 1))",
    }),
    "pitchers": (f"{_538} goose/goose_rawdata.csv", {
        "replacement": "abs(replacement_gpct - league_average_gpct) < 0.06",
        "league_average": "(year, league) not in (select year, league from real) or " + known("year", "league", "league_average_gpct"),
        "team_in_league": known("team", "league"),
        "no_war_without_chances": "(gwar is null) = (goose_eggs + broken_eggs = 0)",
        "war": "gwar is null or abs(gwar - 0.52 * (goose_eggs - replacement_gpct * (goose_eggs + broken_eggs))) < 0.3",
        "counts": "min(goose_eggs, broken_eggs, mehs) >= 0",
    }),
    "raptor": (f"{_538} nba-raptor/modern_RAPTOR_by_team.csv", {
        "box": "raptor_box_total is null or abs(raptor_box_total - raptor_box_offense - raptor_box_defense) < 1e-5",
        "onoff": "raptor_onoff_total is null or abs(raptor_onoff_total - raptor_onoff_offense - raptor_onoff_defense) < 1e-5",
        "total": "abs(raptor_total - raptor_offense - raptor_defense) < 1e-5",
        "war": "abs(war_total - war_reg_season - war_playoffs) < 1e-5",
        "war_by_season_type": "case season_type when 'RS' then war_playoffs else war_reg_season end = 0",
        "pace": "mp < 100 or 1.0 * poss / mp between 1.7 and 2.4",
        "player": "player_id not in (select player_id from real) or " + known("player_id", "player_name"),
    }),
    "ncaa": (f"{_538} ncaa-womens-basketball-tournament/ncaa-womens-basketball-tournament-history.csv", {
        "wins": '"Full W" = "Reg. W" + "Tourney W"',
        "losses": '"Full L" = "Reg. L" + "Tourney L"',
        "regular_share": 'abs("Reg. %" - 100.0 * "Reg. W" / ("Reg. W" + "Reg. L")) < 0.06',
        "full_share": 'abs("Full %" - 100.0 * "Full W" / ("Full W" + "Full L")) < 0.06',
        "conference_share": '"Conf. W" = \'-\' or abs("Conf. %" - 100.0 * "Conf. W" / ("Conf. W" + "Conf. L")) < 0.06',
        "champion_never_loses": "(\"Tourney finish\" = 'Champ') = (\"Tourney L\" = 0)",
        "conference_within_season": '"Conf. W" = \'-\' or "Conf. W" <= "Reg. W"',
    }),
    "strikes": (f"{_VEGA} data/birdstrikes.csv", {
        "costs": '"Cost Total $" = "Cost Other" + "Cost Repair"',
        "airport_in_state": known("Airport Name", "Origin State"),
        "unknown_small": "\"Wildlife Species\" <> 'Unknown bird - small' or \"Wildlife Size\" = 'Small'",
        "unknown_large": "\"Wildlife Species\" <> 'Unknown bird - large' or \"Wildlife Size\" = 'Large'",
        "military_aircraft": "\"Aircraft Make Model\" not like 'KC-%' or \"Aircraft Airline Operator\" = 'MILITARY'",
        "speed": 'coalesce("Speed IAS in knots", 0) between 0 and 400',
    }),
    "medals": (f"{_PLOTLY} ag-grid/olympic-winners.csv", {
        "total": "total = gold + silver + bronze",
        "has_a_medal": "total >= 1",
        "closing_day": known("year", "date"),
        "winter_sport": "sport not like '%Skiing' and sport not like 'Ice%' or year % 4 = 2",
        "summer_sport": "sport not in ('Swimming', 'Athletics', 'Rowing', 'Football') or year % 4 = 0",
        "one_medal_in_team_games": "sport not in ('Football', 'Hockey', 'Ice Hockey', 'Basketball', 'Handball') or total = 1",
    }),
    "squirrels": (f"{_PLOTLY} 2018_Central_Park_Squirrel_Census_-_Squirrel_Data_20250721.csv", {
        "id": "\"Unique Squirrel ID\" = printf('%s-%s-%s-%02d', ltrim(Hectare, '0'), Shift, substr(Date, 1, 4), \"Hectare Squirrel Number\")",
        "colours": "\"Combination of Primary and Highlight Color\" = coalesce(\"Primary Fur Color\", '') || '+' || coalesce(\"Highlight Fur Color\", '')",
        "point": "abs(cast(substr(\"Lat/Long\", 8) as real) - X) < 1e-6 and abs(cast(substr(\"Lat/Long\", 8 + instr(substr(\"Lat/Long\", 8), ' ')) as real) - Y) < 1e-6",
        "on_the_ground": "Location is not 'Ground Plane' or coalesce(\"Above Ground Sighter Measurement\", 'FALSE') = 'FALSE'",
        "in_its_hectare": "not exists (select 1 from real r where r.Hectare = t.Hectare) or exists (select 1 from real r where r.Hectare = t.Hectare and abs(r.X - t.X) < 0.002 and abs(r.Y - t.Y) < 0.002)",
        "census_day": known("Date"),
    }),
    "counties": (f"{_PLOTLY} minoritymajority.csv", {
        "sexes": "TOT_POP = TOT_MALE + TOT_FEMALE",
        "white": "NHWhite_Alone = NHWA_MALE + NHWA_FEMALE",
        "others": "Not_NHWhite_Alone = TOT_POP - NHWhite_Alone",
        "nested": "NHWA_MALE <= WA_MALE and WA_MALE <= TOT_MALE and NHWA_FEMALE <= WA_FEMALE and WA_FEMALE <= TOT_FEMALE",
        "shares": f"abs({percent('MinorityPCT')} - 100.0 * Not_NHWhite_Alone / TOT_POP) < 0.011 and abs({percent('HispanicPCT')} - 100.0 * Hispanic / TOT_POP) < 0.011",
        "majority": "(MinorityMinority = 'No') = (2 * Not_NHWhite_Alone <= TOT_POP)",
        "state_code": "(STNAME, FIPS / 1000) in (select STNAME, FIPS / 1000 from real)",
    }),
    "pollsters": (f"{_538} state-of-the-polls-2024/2020_polls.csv", {
        "ends_after_start": f"{day('end_date')} >= {day('start_date')}",
        "pollster": known("pollster_name", "pollster_rating_id", "2020_pollster_rating"),
        "either": "(media_or_university = 'TRUE') = (\"media?\" is 'TRUE' or \"university?\" is 'TRUE')",
        "asks_something": "'TRUE' in (\"has_prez?\", \"has_generic?\", \"has_senate?\", \"has_house?\")",
        "class_needs_sponsor": "sponsor_classifications is null or sponsor_names is not null",
        "internal_is_partisan": "internal is not 'TRUE' or partisanship is not null",
    }),
}  # fmt: skip


def cases(scratch):
    """As `export_cases` has them. There are none without the folder."""
    found = {}
    for name, (_, checks) in TABLES.items() if FOLDER else ():
        data = (
            Path(FOLDER, f"{name}.csv").read_bytes().replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        )
        (path := Path(scratch, f"{name}.csv.gz")).write_bytes(gzip.compress(data))
        found[name] = Export(path, ",", "utf-8", checks)
    return found
