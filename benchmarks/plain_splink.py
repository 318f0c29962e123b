"""What someone who knows Splink would write for the sample: clean, train, predict, cluster, export.

Usage: python benchmarks/plain_splink.py SAMPLE_DIR OUT_DIR
"""

import logging
import sys
from pathlib import Path

import pandas as pd
import splink.comparison_library as cl
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

THRESHOLD = 0.9
COLUMNS = {
    "hris": {
        "Employee ID": "id",
        "First Name": "first",
        "Last Name": "last",
        "Work Email": "work_email",
        "Date of Birth": "dob",
        "Zip": "zip",
        "Department": "department",
    },
    "payroll": {
        "Employee Number": "id",
        "Payroll Name": "name",
        "Birth Date": "dob",
        "Personal Email": "email",
        "Home Phone": "phone",
        "Postal Code": "zip",
        "Department": "department",
    },
    "ats": {
        "Candidate ID": "id",
        "Name": "name",
        "Email": "email",
        "Mobile": "phone",
        "Zip": "zip",
        "Client": "client",
    },
    "timesheets": {
        "Worker ID": "id",
        "Worker": "name",
        "Email": "work_email",
        "Phone": "phone",
        "Client": "client",
    },
}
FIELDS = ["first", "last", "dob", "email", "work_email", "phone", "zip", "department", "client"]


def clean(source: str, raw: pd.DataFrame) -> pd.DataFrame:
    table = raw.rename(columns=COLUMNS[source]).drop_duplicates("id").copy()
    if "name" in table:
        name = table["name"].str.replace(r"(?i) jr\b", "", regex=True)
        shape = (
            r"^(?P<last>[^,]+),(?P<first>\S+)"
            if source == "payroll"
            else r"^(?P<first>\S+)(?: \w\.)? (?P<last>.+)"
        )
        parts = name.str.extract(shape)
        table["first"], table["last"] = parts["first"], parts["last"]
    table = table.reindex(columns=["id", *FIELDS]).astype("str")
    for field in ("first", "last"):
        table[field] = (
            table[field].str.normalize("NFKD").str.lower().str.replace("[^a-z]", "", regex=True)
        )
    for field in ("email", "work_email"):
        address = table[field].str.lower()
        table[field] = address.where(
            address.str.contains("@") & ~address.str.match("payroll@|accounts@")
        )
    table["phone"] = table["phone"].str.replace(r"x.*|\D", "", regex=True).str[-10:]
    born = pd.to_datetime(table["dob"], format="%m/%d/%Y" if source == "payroll" else "%Y-%m-%d")
    table["dob"] = born.where(born.dt.year > 1900).astype("str")
    return table.assign(source=source, unique_id=source + ":" + table["id"])


def link(records: pd.DataFrame) -> pd.DataFrame:
    settings = SettingsCreator(
        link_type="dedupe_only",
        comparisons=[
            cl.NameComparison("first"),
            cl.NameComparison("last"),
            cl.DateOfBirthComparison("dob", input_is_string=True),
            cl.EmailComparison("email"),
            cl.ExactMatch("work_email"),
            cl.LevenshteinAtThresholds("phone", 1),
            *(
                cl.ExactMatch(name).configure(term_frequency_adjustments=True)
                for name in ("zip", "department", "client")
            ),
        ],
        blocking_rules_to_generate_predictions=[
            block_on("first", "last"),
            block_on("email"),
            block_on("work_email"),
            block_on("phone"),
            block_on("dob", "last"),
            block_on("dob", "first"),
            block_on("zip", "last"),
            block_on("client", "last"),
        ],
    )
    linker = Linker(DuckDBAPI().register(records), settings, log_level=logging.ERROR)
    sure = [
        block_on("email"),
        block_on("work_email"),
        block_on("phone", "first"),
        block_on("dob", "last", "first"),
    ]
    linker.training.estimate_probability_two_random_records_match(list(sure), recall=0.65)
    linker.training.estimate_u_using_random_sampling(max_pairs=2e6, seed=1)
    for rule in (block_on("first", "last"), block_on("phone")):
        linker.training.estimate_parameters_using_expectation_maximisation(
            rule, estimate_without_term_frequencies=True
        )
    pairs = linker.inference.predict(threshold_match_probability=THRESHOLD)
    clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, THRESHOLD)
    found: pd.DataFrame = clusters.as_pandas_dataframe()  # type: ignore[no-untyped-call]
    return found


def main(sample: Path, out: Path) -> None:
    raw = {
        source: pd.read_csv(
            sample / f"{source}.csv", dtype=str, keep_default_na=False, na_values=[""]
        )
        for source in COLUMNS
    }
    clusters = link(
        pd.concat([clean(source, table) for source, table in raw.items()], ignore_index=True)
    )
    person = clusters.set_index("unique_id")["cluster_id"]
    mappings = [
        pd.DataFrame(
            {
                "source_file": f"{source}.csv",
                "source_row": table.index + 2,
                "master_id": (source + ":" + table.iloc[:, 0]).map(person),
            }
        )
        for source, table in raw.items()
    ]
    out.mkdir(parents=True, exist_ok=True)
    pd.concat(mappings).to_csv(out / "source_mappings.csv", index=False)
    clusters.groupby("cluster_id")[FIELDS].first().to_csv(out / "resolved_employees.csv")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
