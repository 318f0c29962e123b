"""Two clean exports of one system, the easiest input there is."""

import datetime as dt
from itertools import product

import pandas as pd
import pytest

import idres

FIRST = (
    "Ada Bruno Chiara Dmitri Esther Farid Greta Hiro Imani Jonas Keiko Lars Mona Nikhil Olga Pedro"
)
LAST = """Abara Blomqvist Castellano Dufresne Eze Fujimoto Gallagher Haddad Ivanova Jovanovic Kowalczyk
    Lindgren Mbeki Novak Okonkwo Petrakis Quintero Rasmussen Szabo Takahashi"""


def staff(count, skip=0):
    names = list(product(LAST.split(), FIRST.split()))
    rows = []
    for number in range(skip, skip + count):
        last, first = names[number * 37 % len(names)]
        born = dt.date(1960, 1, 1) + dt.timedelta(days=number * 811 % 14_000)
        rows.append(
            {
                "Employee ID": 1000 + 3 * number,
                "Name": f"{first} {last}",
                "Date of Birth": born,
                "Gender": "FM"[FIRST.split().index(first) % 2],
                "Hire Date": born + dt.timedelta(days=8_000 + number),
                "Zip": 10_000 + 173 * number,
                "Department": ("Sales", "Legal", "Support", "Finance", "Research")[number % 5],
                "Work Email": f"{first}.{last}@corp.example".lower(),
                "Mobile": 3_125_550_000 + 7_919 * number,
            }
        )
    return pd.DataFrame(rows)


@pytest.mark.parametrize("count", [5, 20, 300])
def test_a_file_against_a_copy_of_itself(count):
    found = idres.compare(staff(count), staff(count))
    assert (len(found.crosswalk), len(found.changes)) == (count, 0)


def test_next_month_with_joiners_and_leavers():
    found = idres.compare(staff(290), staff(290, skip=10))
    assert (len(found.only_in_old), len(found.crosswalk), len(found.only_in_new)) == (10, 280, 10)
