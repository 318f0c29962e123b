"""Start the app. Its privacy settings are in .streamlit/config.toml, which lies beside app.py."""

import os
import socket
import sys
from pathlib import Path

from idres.base.errors import IdresError
from idres.base.paths import HOME_VARIABLE, app_root

_USUAL_PORT = 8501


def launch(port: int | None, *, browser: bool, home: Path | None) -> None:
    from streamlit.web import cli

    if home:
        os.environ[HOME_VARIABLE] = str(home.resolve())
    wanted = [port] if port is not None else range(_USUAL_PORT, _USUAL_PORT + 50)
    free = next((number for number in wanted if _is_free(number)), None)
    if free is None:
        raise IdresError(f"Port {wanted[0]} cannot be used. Choose another with --port.")
    print(f"idres is at http://127.0.0.1:{free} (press Ctrl+C to stop it)", flush=True)
    options = {
        # Given again here, because a flag outranks the user's own Streamlit settings.
        "server.address": "127.0.0.1",
        "browser.gatherUsageStats": "false",
        "server.port": free,
        "server.headless": str(not browser).lower(),
        "logger.hideWelcomeMessage": "true",
    }
    flags = [f"--{name}={value}" for name, value in options.items()]
    sys.exit(cli.main(["run", str(app_root() / "app.py"), *flags], prog_name="streamlit"))


def _is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError):
        return False
    return port > 0
