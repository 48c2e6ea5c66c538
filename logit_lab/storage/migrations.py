"""Older model files, brought up to the current version one step at a time, as plain JSON."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def _from_version_1(file: Json) -> None:
    for column in file["columns"]:
        if column["type"] == "items":
            is_text, idf = column["format"]["kind"] == "text", column.pop("rarity")
            column |= (
                {"type": "text", "idf": idf, "embedding": None} if is_text else {"type": "sparse"}
            )
    for term in (term for term in file["terms"] if term["type"] == "product"):
        for side in (term["left"], term["right"]):
            side["type"] = "clip" if side["level"] is None else "indicator"
            for unused in ("level",) if side["level"] is None else ("centre", "bounds"):
                del side[unused]
    for term in (term for term in file["terms"] if term["type"] == "straight"):
        term["bounds"] = None
    file |= {"fingerprint": None, "baseline": None, "recalibrations": [], "preparation": []}
    file["is_ordinal"] = False
    file["outcome"] |= {"ordered": False, "at_least": None, "trials": None}
    file["points"] = None
    # Version 1 named the weights and the group only among its settings.
    settings = file["settings"] if isinstance(file.get("settings"), dict) else {}
    unset = dict.fromkeys(("decimal", "date_order", "na_is_label", "unit"))

    def format(key: str, kind: str) -> Json | None:
        name, rest = settings.get(key), {"kind": kind, "missing": [], "inferred": False}
        return {"name": name, **rest, **unset} if name and isinstance(name, str) else None

    file["sampling"] = {
        "weights": format("weights", "number"),
        "are_counts": settings.get("weight_kind") != "sampling",
        "group": format("group", "category"),
    }
    formats = [part["format"] for part in (file["outcome"], *file["columns"])]
    for stored in filter(None, [*formats, file["sampling"]["weights"], file["sampling"]["group"]]):
        stored |= {"notation": None, "sentinels": None, "value_labels": [], "separator": None}


# Each changes a file of its version, in place, into one of the next.
MODEL_MIGRATIONS: dict[int, Callable[[Json], None]] = {1: _from_version_1}
