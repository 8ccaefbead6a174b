"""Who Lark Mobile's subscribers are and why they choose as they do.

The catalogue here restates operator/ontology.ttl by hand, so it also checks the reasoner.
"""

import pyarrow as pa

from ontomine.examples.journeys import Journey, Mood, Shop
from ontomine.examples.market import Band, Habit, Market, Measure


def _offers(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Each measure has one figure for each segment, in this order.
_SEGMENTS = {
    "quiet": 0.2, "talkers": 0.18, "everyday": 0.22,
    "viewers": 0.14, "students": 0.15, "travellers": 0.11,
}  # fmt: skip
_MEASURES = (
    Measure("videoHours", (0.1, 0.1, 0.6, 0.97, 0.7, 0.6), (1, 1, 4, 24, 8, 9), most=300),
    Measure("musicHours", (0.05, 0.1, 0.5, 0.5, 0.9, 0.5), (3, 4, 12, 10, 30, 12), most=400),
    Measure("gamingHours", (0.02, 0.02, 0.2, 0.3, 0.65, 0.1), (2, 2, 5, 7, 18, 4), most=300),
    Measure("tetheredGb", (0.02, 0.02, 0.15, 0.3, 0.2, 0.7), (1, 1, 3, 6, 3, 6), decimals=1),
    Measure(
        "dataGb", (0.6, 0.7, 1, 1, 1, 1), (0.4, 0.6, 4, 12, 9, 6), decimals=1,
        includes=(("videoHours", 0.5), ("tetheredGb", 1)),
    ),
    Measure("nightDataGb", (0.2, 0.2, 0.7, 0.9, 1, 0.6), (0.2, 0.2, 2, 5, 10, 1.5), decimals=1),
    Measure("callMinutes", (0.9, 1, 1, 0.85, 0.95, 1), (50, 700, 180, 90, 50, 450), 0.6),
    Measure("internationalMinutes", (0.1, 0.3, 0.1, 0.1, 0.15, 0.7), (20, 60, 20, 15, 30, 50)),
    Measure("textsSent", (0.8, 0.95, 0.8, 0.6, 0.6, 0.8), (25, 140, 25, 10, 10, 40), 0.9),
    Measure("daysAbroad", (0.05, 0.1, 0.25, 0.2, 0.2, 0.95), (3, 3, 3, 4, 3, 8), 0.6, most=31),
    Measure("tenureMonths", (1, 1, 1, 1, 1, 1), (55, 75, 32, 24, 11, 40), most=240),
)  # fmt: skip

_PLANS = {
    "Basic": 16, "Talker": 7, "TalkerPlus": 3, "SilverLine": 4, "Classic": 3,
    "Smart2": 14, "Smart10": 9, "Smart30": 3, "Campus": 2.5, "Voyager": 2, "Business": 0.3,
    "Unlimited": 0.9, "United": 0.4, "Online": 0.5, "Premiere": 0.4,
    "Tablet10": 1.5, "Tablet40": 0.7, "HomeAir": 0.5,
}  # fmt: skip
_SERVICES = {
    "DataBoost10": 0.03, "DataBoost30": 0.015, "NightOwl": 0.025, "Moonlight": 0.02,
    "Hotspot": 0.02, "HotspotPro": 0.015, "VideoPass": 0.03, "CinemaClub": 0.025,
    "SportLive": 0.02, "MusicPass": 0.04, "RadioPlus": 0.03, "GameBoost": 0.02,
    "CloudArcade": 0.015, "Minutes500": 0.025, "Minutes1000": 0.012, "WorldCalls": 0.02,
    "HomeCountry": 0.02, "Texts100": 0.04, "Texts500": 0.015, "EuroRoam": 0.025,
    "WorldRoam": 0.012, "BorderPass": 0.018, "PhoneCare": 0.07, "CloudVault": 0.06,
}  # fmt: skip

_UNLIMITED_PLANS = _offers("Unlimited United Online Premiere")
_UNCAPPED = _UNLIMITED_PLANS | {"HomeAir"}
_30_GB = _UNCAPPED | _offers("Smart30 Business Tablet40 DataBoost30")
_1000_MINUTES = _offers("TalkerPlus Business United Minutes1000")
_500_TEXTS = _offers("TalkerPlus Business Texts500")
_PROVIDERS = {
    "HasUnlimitedData": _UNCAPPED,
    "HasFreeNightData": _UNCAPPED | _offers("NightOwl Moonlight"),
    "Has30Gb": _30_GB,
    "Has5Gb": _30_GB | _offers("Smart10 Campus Voyager Tablet10 DataBoost10 HotspotPro"),
    "HasTethering": _offers("Business United Tablet10 Tablet40 HomeAir Hotspot HotspotPro"),
    "HasVideo": _offers("Premiere VideoPass CinemaClub SportLive"),
    "HasMusic": _offers("Campus MusicPass RadioPlus"),
    "HasGaming": _offers("Online GameBoost CloudArcade"),
    "Has1000Minutes": _1000_MINUTES,
    "Has500Minutes": _1000_MINUTES
    | _offers("Talker SilverLine Classic Smart30 Premiere Minutes500"),
    "HasInternationalCalls": _offers("Business WorldCalls HomeCountry WorldRoam"),
    "Has500Texts": _500_TEXTS,
    "Has100Texts": _500_TEXTS | _offers("SilverLine Classic Smart30 United Texts100"),
    "HasRoaming": _offers("Voyager Business EuroRoam WorldRoam BorderPass"),
    "HasInsurance": _offers("SilverLine PhoneCare"),
    "HasBackup": _offers("Moonlight CloudVault"),
}  # fmt: skip

_NEED_DATA = _offers(
    "DataBoost10 DataBoost30 NightOwl Moonlight Hotspot HotspotPro "
    "VideoPass CinemaClub SportLive MusicPass RadioPlus GameBoost CloudArcade"
)
_NEED_A_PHONE = _offers("Minutes500 Minutes1000 WorldCalls HomeCountry Texts100 Texts500")
_BARRED = {
    **dict.fromkeys(("Basic", "Talker", "TalkerPlus", "SilverLine", "Classic"), _NEED_DATA),
    **dict.fromkeys(("Tablet10", "Tablet40"), _NEED_A_PHONE),
    **dict.fromkeys(_UNLIMITED_PLANS, _offers("DataBoost10 DataBoost30 NightOwl")),
    "HomeAir": _NEED_A_PHONE | _offers("EuroRoam WorldRoam BorderPass"),
}

_REGIONS = ("Capital", "Coast", "Highlands", "Borderlands")
_REGULAR_DATA = Band("RegularData", "dataGb", 3)
_HABITS = (
    Habit((_REGULAR_DATA,), "Has5Gb", 0.75),
    Habit((Band("HeavyData", "dataGb", 30),), "HasUnlimitedData", 0.85),
    Habit((Band("HeavyNightData", "nightDataGb", 8),), "HasFreeNightData", 0.8),
    Habit((Band("SharesData", "tetheredGb", 4),), "HasTethering", 0.7),
    Habit((Band("HeavyVideo", "videoHours", 15),), "HasVideo", 0.8),
    Habit((Band("HeavyMusic", "musicHours", 20),), "HasMusic", 0.7),
    Habit((Band("PlaysGames", "gamingHours", 10),), "HasGaming", 0.65),
    Habit((Band("ManyCalls", "callMinutes", 400),), "Has500Minutes", 0.7),
    Habit((Band("ConstantCalls", "callMinutes", 900),), "Has1000Minutes", 0.8),
    Habit((Band("CallsAbroad", "internationalMinutes", 30),), "HasInternationalCalls", 0.7),
    Habit((Band("SendsTexts", "textsSent", 60),), "Has100Texts", 0.55),
    Habit((Band("ManyTexts", "textsSent", 250),), "Has500Texts", 0.75),
    Habit((Band("TravelsOften", "daysAbroad", 5),), "HasRoaming", 0.85),
    Habit((Band("Borderlands", "region", 3), Band("Travels", "daysAbroad", 1)), "HasRoaming", 0.8),
    Habit((Band("Newcomer", "tenureMonths", below=12), _REGULAR_DATA), "HasInsurance", 0.65),
)

LARK = Market(
    list(_SEGMENTS.values()), _MEASURES, _PLANS, _SERVICES, _PROVIDERS, _BARRED, _HABITS,
    pull=2, regions=_REGIONS,
)  # fmt: skip

SHOP = Shop(
    {plan: 0.001 * weight for plan, weight in _PLANS.items() if plan != "Classic"} | _SERVICES,
    impulses=0.8,
    journeys=(
        Journey(("Smart10", "DataBoost10", "Smart30"), (0.05, 0.05)),
        Journey(("EuroRoam WorldCalls", "Voyager"), (0.04, 0.04)),
        # One that grows, one that ends differently, one that is new, and one that dies out.
        Journey(("VideoPass", "DataBoost30"), (0.04, 0.11)),
        Journey(("Campus", "MusicPass", "GameBoost"), (0.05, 0)),
        Journey(("Campus", "MusicPass", "CloudArcade"), (0, 0.05)),
        Journey(("Hotspot", "HomeAir"), (0, 0.04)),
        Journey(("Texts100", "Texts500"), (0.06, 0)),
    ),
    stackable=_offers("DataBoost10 DataBoost30 Minutes500 Texts100"),
    moods=(
        Mood(_offers("VideoPass CinemaClub SportLive"), 0.9, hours=range(18, 24)),
        Mood(_offers("MusicPass RadioPlus"), 0.7, hours=range(6, 12)),
        Mood(_offers("EuroRoam WorldRoam BorderPass"), -0.9, days=range(6, 8)),
    ),
)

# What exports from billing systems get wrong, by row, for `validate` to find.
_MISTAKES: dict[int, dict[str, object]] = {
    499: {"hasPlan": "Smart10", "hasService": ["NightOwel"]},
    999: {"callMinutes": -12},
    1499: {"hasPlan": "Talker", "hasService": ["VideoPass"]},
    1999: {"daysAbroad": 45},
}


def with_mistakes(table: pa.Table) -> pa.Table:
    for row, cells in _MISTAKES.items():
        if row < len(table):
            wrong = pa.Table.from_pylist([table.slice(row, 1).to_pylist()[0] | cells], table.schema)
            table = pa.concat_tables([table.slice(0, row), wrong, table.slice(row + 1)])
    return table
