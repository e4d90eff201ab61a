"""The scripts and styles that pictures are drawn with."""

from importlib.util import find_spec
from pathlib import Path

from ...storage import ROOT


def _package_folder(package: str) -> Path:
    """Found without the cost of importing it."""
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent


ASSETS = ROOT / "assets"
VIS_SCRIPT = _package_folder("pyvis") / "lib" / "vis-9.1.2" / "vis-network.min.js"
PLOTLY_SCRIPT = _package_folder("plotly") / "package_data" / "plotly.min.js"
NETWORK_SCRIPTS = (*(f"network-{part}.js" for part in ("scene", "places", "paint", "names")), "network.js")


def asset(*names: str) -> str:
    return "\n".join((ASSETS / name).read_text(encoding="utf-8") for name in names)
