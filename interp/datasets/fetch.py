"""Download a dataset's files once, check them, and write the dataset."""

from __future__ import annotations

import os
from pathlib import Path

from interp.datasets.catalogue import ADDRESS, COLLECTED_BY, DATASETS, PublicDataset, Published
from interp.errors import Problems, fault, suggest
from interp.output import check_writable, expanded, replacing

SECONDS_TO_CONNECT, SECONDS_OF_SILENCE = 3, 10


def list_datasets() -> dict[str, PublicDataset]:
    """The public datasets that `fetch_dataset` knows, by name."""
    return dict(DATASETS)


def fetch_dataset(name: str, folder: str | os.PathLike = ".") -> Path:
    """Write a public dataset into `folder`, ready for the shipped specs, and return its path.

    The published files are cached in `$INTERP_CACHE`, or else in the user's cache folder. `$INTERP_MIRROR` replaces
    the address that they come from. A file of the same name with other content is never replaced.
    """
    dataset = dataset_named(name)
    shown = expanded(folder) / dataset.file
    target = check_writable(shown)
    content = _made(dataset, _cached(dataset.published))
    if not target.exists():
        with replacing(target) as temporary:
            temporary.write_bytes(content)
    elif target.read_bytes() != content:
        raise fault(f"{shown} exists, with other content", fix="remove it, or choose another folder: `-o FOLDER`")
    return shown


def dataset_named(name: str) -> PublicDataset:
    found = next((each for each in DATASETS.values() if name.casefold() in (each.name, each.file)), None)
    if not found:
        raise fault(f"there is no dataset `{name}`", fix=suggest(name, DATASETS, "there are"))
    return found


def _made(dataset: PublicDataset, paths: list[Path]) -> bytes:
    """The same bytes each time, which is why arrays are classic netCDF."""
    import pandas as pd

    from interp.datasets.recipes import RECIPES

    made = RECIPES[dataset.name](*paths)
    credit = f"{dataset.credit}. {COLLECTED_BY}"
    origin = " ".join(ADDRESS + file.path for file in dataset.published)
    if isinstance(made, pd.DataFrame):
        table = made.to_csv(lineterminator="\n")
        return f"# {dataset.content}\n# Credit: {credit}\n# Made from: {origin}\n{table}".encode()
    described = made.drop_encoding().assign_attrs(title=dataset.content, references=credit, source=origin)
    return bytes(described.to_netcdf(engine="scipy"))


def _cached(files: tuple[Published, ...]) -> list[Path]:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    cache = expanded(os.environ.get("INTERP_CACHE") or pooch.os_cache("interp"))
    address = (os.environ.get("INTERP_MIRROR") or ADDRESS).rstrip("/")
    download = pooch.HTTPDownloader(timeout=(SECONDS_TO_CONNECT, SECONDS_OF_SILENCE))
    problems = Problems()
    for file in files:
        url, path = f"{address}/{file.path}", cache / file.name
        try:
            pooch.retrieve(url, f"sha256:{file.sha256}", file.name, cache, downloader=download)
        except (OSError, ValueError) as error:
            fix = f"download {url}\nsave it as {path}\nthen run this command again"
            fix += "\nthe file that is there now is not the published one" * path.exists()
            problems.add(f"cannot download {file.name}: {_cause(error)}", fix=fix)
    problems.raise_any()
    return [cache / file.name for file in files]


def _cause(error: Exception) -> str:
    import requests

    match error:
        case requests.HTTPError(response=response) if response is not None:
            return f"the server answers {response.status_code} {response.reason}"
        case requests.Timeout():
            return "the server does not answer"
        case requests.exceptions.SSLError():
            return "the server's certificate cannot be verified"
        case requests.ConnectionError():
            return "there is no connection"
        case ValueError() if "SHA256" in str(error):
            return "what arrived is not the published file, since its SHA-256 differs"
    return str(error)
