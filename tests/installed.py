"""Check an installed idres from an empty folder. Usage: python -m tests.installed PATH/TO/idres"""

import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser import CHROMIUM, QUIET, App, Server
from tests.helpers import read_csv

with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    command, folder = sys.argv[1], Path(scratch)
    subprocess.run([command, "sample", "in", "--people", "60"], cwd=folder, check=True)
    subprocess.run(
        [command, "resolve", "in/hris.csv", "in/payroll.csv", "--out", "out"],
        cwd=folder,
        check=True,
    )
    server = Server(folder / "home", command)
    server.start()
    try:
        app = App(
            playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page(), server
        )
        app.match([folder / "in" / "hris.csv", folder / "in" / "payroll.csv"])
        assert app.merged() == read_csv(folder / "out" / "resolved_employees.csv")
        assert app.outside_requests() == []
    finally:
        server.stop()
    print("The installed app and command agree.")
