"""Where the public data sets come from, and their download."""

import hashlib
import zipfile
from functools import cache
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from pydantic import BaseModel, TypeAdapter

from ..errors import ChronopathError
from ..storage import benchmark_folder, write_atomically


class RemoteFile(BaseModel):
    name: str
    url: str
    sha256: str
    bytes: int
    members: dict[str, str] = {}  # for an archive: the files to take from it, with their hashes

    @property
    def contents(self) -> dict[str, str]:
        return self.members or {self.name: self.sha256}


class Publication(BaseModel):
    name: str = ""
    credit: str
    terms: str
    files: list[RemoteFile]

    @property
    def folder(self) -> Path:
        return benchmark_folder() / self.name

    @property
    def bytes(self) -> int:
        return sum(file.bytes for file in self.files)

    def missing(self) -> list[RemoteFile]:
        return [f for f in self.files if not all((self.folder / name).is_file() for name in f.contents)]

    def fetch(self) -> Path:
        """The data set's folder, with every file present and checked by hash."""
        for file in self.missing():
            try:
                self._download(file)
            except (OSError, ValueError) as error:
                raise ChronopathError(self._by_hand(file, error)) from error
        for name, expected in (item for file in self.files for item in file.contents.items()):
            if hashlib.sha256((self.folder / name).read_bytes()).hexdigest() != expected:
                raise ChronopathError(
                    f"{self.folder / name} is not the published file: its hash differs. "
                    "Delete it, and it will be downloaded again."
                )
        return self.folder

    def _download(self, file: RemoteFile) -> None:
        import pooch  # slow to import, and seldom needed

        pooch.get_logger().setLevel("WARNING")
        self.folder.mkdir(parents=True, exist_ok=True)
        # Made first, so that a folder that cannot be written to says so. pooch's own files are private to their owner.
        with TemporaryDirectory(prefix=".", dir=self.folder) as scratch:
            path = Path(pooch.retrieve(file.url, f"sha256:{file.sha256}", file.name, scratch))
            if not file.members:
                write_atomically(self.folder / file.name, path.read_bytes())
                return
            with zipfile.ZipFile(path) as archive:
                for member in archive.infolist():
                    if (name := PurePosixPath(member.filename).name) in file.members and not member.is_dir():
                        write_atomically(self.folder / name, archive.read(member))

    def _by_hand(self, failed: RemoteFile, error: Exception) -> str:
        lines = [f"Could not download {failed.name}: {_cause(error)}. Try again, or put these files in {self.folder}:"]
        for file in self.missing():
            origin = "from the archive" if file.members else "from"
            lines.append(f"  {', '.join(file.contents)} {origin} {file.url}")
        return "\n".join([*lines, "The 'demo' data set needs no download."])


def _cause(error: Exception) -> str:
    """The errors of `requests` are OSErrors too, with a `response`."""
    if not isinstance(error, OSError):
        return "it arrived damaged (its hash differs)"
    if error.strerror and not hasattr(error, "response"):
        return f"its folder cannot be written to ({error.strerror}; CHRONOPATH_DATA can name another folder)"
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code}"
    return "the server could not be reached, or the connection broke"


@cache
def sources() -> dict[str, Publication]:
    listed = TypeAdapter(dict[str, Publication]).validate_json(Path(__file__).with_suffix(".json").read_bytes())
    return {name: source.model_copy(update={"name": name}) for name, source in listed.items()}
