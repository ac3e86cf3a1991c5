"""The tables under ../shared/spec."""
import csv


def read(shared, name):
    with open(shared / "spec" / name) as table:
        return list(csv.DictReader(table, delimiter="\t"))


def libpfm_name(pmu, row):
    return f"{pmu}::{row['event']}" + (f":{row['umask']}" if row["umask"] else "")
