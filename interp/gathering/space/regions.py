"""The regions that a mean can be taken over: the globe, a file's own cells, boxes and outlines."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from interp.errors import fault, suggest
from interp.output import expanded

_DEGREES = r"\s*(\d+(?:\.\d*)?)\s*°?\s*([NSEW]?)\s*"
_RANGE = re.compile(rf"{_DEGREES}(?:-|–|\.\.|:){_DEGREES}", re.IGNORECASE)
_BUNDLED = ("srex", "giorgi")
_FORMS = "write global, domain, a box (nino34=5S-5N,170W-120W), srex:NEU, giorgi:NEU, or FILE.geojson:NAME"


@dataclass(frozen=True)
class Box:
    """It runs eastwards from `west` to `east`, which is the greater."""

    name: str
    description: str
    south: float = -90
    north: float = 90
    west: float = 0
    east: float = 360

    @property
    def area(self) -> float:
        """On the unit sphere."""
        return float(np.radians(self.east - self.west) * (sine(self.north) - sine(self.south)))

    def contains(self, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        return (lat >= self.south) & (lat <= self.north) & ((lon - self.west) % 360 <= self.east - self.west)

    def overlap(self, lat_edges: np.ndarray, lon_edges: np.ndarray) -> np.ndarray:
        """The area shared with each cell of a latitude-longitude grid."""
        rows = shared_heights(lat_edges, np.array([[self.south, self.north]]))
        return np.outer(rows, shared_widths(lon_edges, np.array([[self.west, self.east]]))).ravel()


@dataclass(frozen=True)
class Outline:
    """A Shapely polygon in longitude and the sine of latitude, where areas are true."""

    name: str
    description: str
    shape: Any

    @property
    def area(self) -> float:
        return float(np.radians(self.shape.area))

    def contains(self, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        import shapely

        shapely.prepare(self.shape)
        west, south, east, north = self.shape.bounds
        south, north = np.degrees(np.arcsin([south, north]))
        inside = Box("", "", south, north, west, east).contains(lat, lon)
        inside[inside] = shapely.intersects_xy(self.shape, west + (lon[inside] - west) % 360, sine(lat[inside]))
        return inside

    def overlap(self, lat_edges: np.ndarray, lon_edges: np.ndarray) -> np.ndarray:
        import shapely

        shapely.prepare(self.shape)
        west, south, east, north = self.shape.bounds
        heights, areas = sine(lat_edges), np.zeros((len(lat_edges), len(lon_edges)))
        rows = np.flatnonzero((heights[:, 1] > south) & (heights[:, 0] < north))[:, None]
        for turn in (-720, -360, 0, 360, 720):
            widths = lon_edges + turn
            columns = np.flatnonzero((widths[:, 1] > west) & (widths[:, 0] < east))
            cells = shapely.box(widths[columns, 0], heights[rows, 0], widths[columns, 1], heights[rows, 1])
            inside = shapely.contains(self.shape, cells)
            cut = shapely.intersects(self.shape, cells) & ~inside
            cells[cut] = shapely.intersection(self.shape, cells[cut])
            areas[rows, columns] += shapely.area(cells) * (inside | cut)
        return np.radians(areas).ravel()


Region = Box | Outline
GLOBE = Box("global", "the globe")
DOMAIN = Box("domain", "whichever cells each file holds")


def sine(degrees: Any) -> np.ndarray:
    return np.sin(np.radians(degrees))


def shared_heights(cells: np.ndarray, others: np.ndarray) -> np.ndarray:
    """In the sine of latitude, for each pair of a cell and another. Both are rows of (low, high) in degrees."""
    return _shared(sine(cells), sine(others))


def shared_widths(cells: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The same in radians of longitude, on any convention."""
    cells, others = (edges - edges[:, :1] // 360 * 360 for edges in (cells, others))
    return np.radians(sum(_shared(cells + turn, others) for turn in (-360, 0, 360)))


def _shared(cells: np.ndarray, others: np.ndarray) -> np.ndarray:
    lengths = np.minimum(cells[:, 1:], others[:, 1]) - np.maximum(cells[:, :1], others[:, 0])
    return np.where(lengths > 1e-9, lengths, 0)


def parse_regions(text: str) -> list[Region]:
    word = text.strip()
    if word.casefold() in ("global", "globe", "world", "domain"):
        return [DOMAIN if word.casefold() == "domain" else GLOBE]
    if expanded(word).is_file() or ":" not in word:
        collection, wanted = word, ""
    else:
        collection, _, wanted = word.rpartition(":")
    if collection.casefold() in _BUNDLED or expanded(collection).is_file():
        return _outlines(collection, [name.strip() for name in wanted.split(",") if name.strip()])
    if collection.casefold() == "ar6":
        raise fault(
            "the AR6 regions do not come with interp",
            fix="get IPCC-WGI-reference-regions-v4.geojson from the IPCC WGI Atlas, and write --region FILE:NEU",
        )
    return [_box(word)]


def _box(text: str) -> Box:
    name, _, limits = (part.strip() for part in text.rpartition("="))
    sides: dict[str, list[float]] = {}
    for part in limits.split(","):
        found = _RANGE.fullmatch(part)
        ends = [(float(found[at]), found[at + 1].upper()) for at in (1, 3)] if found else []
        letters = {letter for degrees, letter in ends if letter or degrees not in (0, 180, 360)}
        axis = next((axis for axis in ("NS", "EW") if letters and letters <= set(axis)), "" if letters else "EW")
        if not ends or not axis or axis in sides:
            raise fault(f"`{text}` is not a region, nor a file of regions", fix=_FORMS)
        sides[axis] = [-degrees if letter in ("S", "W") else degrees for degrees, letter in ends]
    (south, north), (west, east) = sorted(sides.get("NS", [-90, 90])), sides.get("EW", [0, 360])
    width = (east - west) % 360 or 360 * (east != west)
    if south < -90 or north > 90 or south == north or not width or max(abs(west), abs(east)) > 360:
        raise fault(f"the box `{limits}` is empty, or reaches beyond the globe")
    if east < west and 180 < width < 360:
        raise fault(
            f"the box `{limits}` runs eastwards over {width:g}°, the long way round",
            fix=f"put its western edge first; if you mean the long way, write {west % 360:g}E-{360 - -east % 360:g}E"
            if west % 360 < 360 - -east % 360
            else "put its western edge first; if you mean the long way, give that edge in degrees west",
        )
    return Box(name or limits.replace(",", " "), limits, south, north, west, west + width)


def _outlines(collection: str, wanted: list[str]) -> list[Region]:
    try:
        import shapely

        known = _bundled(collection.casefold()) if collection.casefold() in _BUNDLED else _from_file(collection)
    except ImportError:
        raise fault("named regions need the package regionmask", fix="pip install regionmask") from None
    regions: list[Region] = []
    for name in wanted or list(known):
        label = name if name in known else next((x for x in known if x.casefold() == name.casefold()), None)
        if label is None:
            raise fault(f"{collection} has no region `{name}`", fix=suggest(name, known, "it has"))
        # Edges are straight in latitude and longitude, so they bend here.
        edges = shapely.segmentize(shapely.make_valid(known[label]), 0.1)
        shape = shapely.make_valid(shapely.transform(edges, lambda xy: np.column_stack([xy[:, 0], sine(xy[:, 1])])))
        shape = shapely.simplify(shape, 1e-8)
        if not shape.area:
            raise fault(f"the region `{label}` of {collection} has no area")
        regions.append(Outline(label, f"{label} of {Path(collection).name}", shape))
    return regions


def _bundled(collection: str) -> dict[str, Any]:
    import regionmask

    regions = getattr(regionmask.defined_regions, collection)
    return dict(zip(regions.abbrevs, regions.polygons, strict=True))


def _from_file(path: str) -> dict[str, Any]:
    import geopandas
    from shapely.errors import ShapelyError

    try:
        table = geopandas.read_file(expanded(path))
        table = table.to_crs(4326) if table.crs else table
    except (OSError, RuntimeError, ValueError, AttributeError, ShapelyError):
        raise fault(f"cannot read {path} as regions", fix="give GeoJSON, a shapefile or a GeoPackage") from None
    if not len(table) or not np.all(np.abs(table.total_bounds) <= [360, 90.001, 360.001, 90.001]):
        raise fault(f"{path} has no outlines in degrees of longitude and latitude")
    columns = {column.casefold(): column for column in table.columns}
    column = next((columns[x] for x in ("acronym", "abbrev", "abbrevs", "label", "name", "id") if x in columns), None)
    names = table[column].astype(str) if column else np.full(len(table), Path(path).stem)
    return {str(name): rows.geometry.make_valid().union_all() for name, rows in table.groupby(names, sort=False)}
