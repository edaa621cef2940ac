"""One of the many ways to write a Case down: the text of its spec, and its data as files or objects."""

import dataclasses
import itertools
import json
import random
import string
from collections import ChainMap
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from generated import description as d
from hypothesis import strategies as st

FORMATS = ["DataFrame", "Dataset", "runs", "csv", "json", "xlsx", "nc", "zarr"]
"""`runs` is a Dataset with one axis for the members of all models."""
SPARE_MEMBER, SPARE_YEAR = 7, 2005


@dataclass(frozen=True)
class Style:
    """Each number seeds a shuffle, and 0 shuffles nothing."""

    formats: tuple = ("DataFrame",)
    """The files take these in turn."""
    statements: int = 0
    rows: int = 0
    labels: int = 0
    names: int = 0
    one_file_each: bool = False
    rows_for_gaps: bool = False
    spare_member: bool = False
    spare_year: bool = False


def styles():
    seeds, formats = st.integers(0, 9), st.lists(st.sampled_from(FORMATS), min_size=1, max_size=3).map(tuple)
    return st.builds(Style, formats, seeds, seeds, seeds, seeds, *[st.booleans()] * 4)


def shuffled(items, seed):
    return random.Random(seed).sample(list(items), len(items)) if seed else list(items)


class Written:
    def __init__(self, case, style):
        self.case, self.style = case, style
        noises = {each.noise: case.variables[each.name].letters for each in case.evidence if each.sign}
        self.letters = {name: each.letters for name, each in case.variables.items()} | noises
        stems = shuffled([f"{a}{b}1" for a in string.ascii_lowercase for b in "qz"], style.names)
        self.stems = dict(zip(self.letters, stems if style.names else self.letters, strict=False))
        self.spare_year = style.spare_year and not _needs_every_year(case)

    def name(self, name):
        return "_".join([self.stems[name], "".join(self.letters[name])]).removesuffix("_")

    def row(self, name, key):
        """What a summary calls this entry."""
        letters = self.letters[name]
        place = dict(zip(letters, key, strict=True))
        order = [x for letter in letters for x in {"m": "m" * ("j" not in letters), "j": "mj"}.get(letter, letter)]
        labels = ",".join(str(self.label(d.DIMENSIONS[each], place[each])) for each in order)
        return self.name(name) + (f"[{labels}]" if labels else "")

    def label(self, dimension, label):
        if dimension == "year":
            return label
        spellings = {
            "model": ["A", "B", "C-1", "C-10", "C-2", "D.5"],
            "member": [f"r{each}i1p1" for each in (1, 2, 3, 4, 5, 10, 11, 20)],
            "region": ["MED", "NEU", "SAH"],
        }.get(dimension, [f"{dimension}{each}" for each in "ABC"])
        return shuffled(spellings, self.style.labels)[label]

    @cached_property
    def text(self):
        case = self.case
        lines = [self._index(letter) for letter in case.letters if letter not in d.PARTNERS.values()]
        for name, each in case.variables.items():
            if isinstance(each, d.Data):
                lines.append(f"data {self.name(name)}" + ("" if each.letters else f" = {each.table[()]!r}"))
            elif isinstance(each, d.Latent):
                lines.append(f"{self.name(name)} ~ {self._text(each.law)}")
            else:
                lines.append(f"{self.name(name)} = {self._text(each.value)}")
        for each in case.evidence:
            if each.sign:
                noise = f"{'+' if each.sign > 0 else '-'} {self.name(each.noise)}"
                lines.append(f"{self.name(each.name)} = {self._text(each.offset)} {noise}")
            left = f"{'assess ' * each.is_assessment}{self.name(each.noise if each.sign else each.name)}"
            lines.append(f"{left} ~ {self._text(each.law)}")
        lines += [f"keep {each.letter} where {self._text(each.condition)}" for each in case.keeps]
        lines += [f"target {', '.join(map(self.name, case.targets))}"] * bool(case.targets)
        return "\n".join(shuffled(lines, self.style.statements))

    def _index(self, letter):
        dimension = d.DIMENSIONS[letter]
        if letter == "r":
            return f"index r = year[{', '.join(map(str, shuffled(self.case.world.window, self.style.labels)))}]"
        if letter in d.GROUPS or letter == "j":
            return f"index {letter} = {dimension} {'in m' if letter == 'j' else 'of ' + d.GROUPS[letter]}"
        return f"index {', '.join(x for x in (letter, d.PARTNERS[letter]) if x in self.case.letters)} = {dimension}"

    def _text(self, part):
        match part:
            case int() | float():
                return f"({part!r})" if part < 0 else repr(part)
            case d.Year():
                return part.letter
            case d.Same(other=d.Pick(label=label)):
                return f'({part.letter} == "{self.label(d.DIMENSIONS[part.letter], label)}")'
            case d.Same():
                return f"({part.letter} == {part.other})"
            case d.Read():
                return self._read(part)
            case d.Rolling():
                return f"rolling({self._text(part.value)}, t, {part.length})"
            case d.Law():
                arguments = [f"{role}={self._text(each)}" for role, each in part.arguments.items()]
                return f"{part.family}({', '.join([*arguments, *(f'over={each}' for each in part.over)])})"
            case d.Reduce():
                keywords = {"where": part.where, "weights": part.weights, "q": part.level}
                given = [f"{word}={self._text(each)}" for word, each in keywords.items() if each is not None]
                return f"{part.function}({', '.join([*map(self._text, part.operands), *part.over, *given])})"
        operands = [self._text(each) for each in part.operands]
        if part.function in ("negate", "not"):
            return f"({'-' if part.function == 'negate' else 'not '}{operands[0]})"
        if part.function in ("and", "or") or not part.function.isalpha():
            return f"({f' {part.function} '.join(operands)})"
        return f"{part.function}({', '.join(operands)})"

    def _read(self, read):
        letters, picks = [], []
        for own, at in zip(self.letters[read.name], read.at, strict=True):
            if isinstance(at, d.Pick):
                alike = [x for x in [own, *self.case.letters] if d.DIMENSIONS[x] == d.DIMENSIONS[own]]
                letters.append(next(x for x in alike if x not in (*read.at, *letters)))
                picks.append(f"{letters[-1]}={self.label(d.DIMENSIONS[own], at.label)}")
            else:
                letters.append(at)
        name = "_".join([self.stems[read.name], "".join(letters)]).removesuffix("_")
        return f"{name}[{', '.join(picks)}]" if picks else name

    def data(self, folder):
        """The sources, of which the files are written into this folder."""
        files = {}
        for name, each in self.case.of_kind(d.Data).items():
            if each.letters:
                files.setdefault(name if self.style.one_file_each else each.letters, []).append(name)
        tables = [self._table(names) for names in files.values()]
        world, groups = self.case.world, {d.DIMENSIONS[x] for x in self.case.letters if x in d.GROUPS}
        for group in sorted(groups):
            rows = [(self.label("model", m), self.label(group, own)) for m, own in world.groups[group].items()]
            tables.append(pd.DataFrame(shuffled(rows, self.style.rows), columns=["model", group]).set_index("model"))
        forms = zip(shuffled(tables, self.style.rows), itertools.cycle(self.style.formats), strict=False)
        return [_source(table, form, folder / f"{place}.{form}") for place, (table, form) in enumerate(forms)] or None

    def _table(self, names):
        letters, world = self.letters[names[0]], self.case.world
        tables = {self.stems[name]: self.case.variables[name].table for name in names}
        members = {m: [*own, *[SPARE_MEMBER] * self.style.spare_member] for m, own in world.labels["member"].items()}
        years = [*world.labels["year"], *[SPARE_YEAR] * self.spare_year]
        keys = dataclasses.replace(world, labels=world.labels | {"member": members, "year": years}).keys(letters)
        if not self.style.rows_for_gaps:
            keys = [
                key for key in keys if any(key in each for each in tables.values()) or key not in world.keys(letters)
            ]
        keys, dimensions = shuffled(keys, self.style.rows), [d.DIMENSIONS[letter] for letter in letters]
        labels = pd.DataFrame([tuple(map(self.label, dimensions, key)) for key in keys], columns=dimensions)
        values = {name: [table.get(key, np.nan) for key in keys] for name, table in tables.items()}
        return labels.assign(**values).set_index(shuffled(dimensions, self.style.rows))

    def keys(self, bound, letters, axes):
        """Our key for each entry of one of interp's arrays, flattened; None for an entry that is only padding."""
        world, found = self.case.world, []
        for axis in axes:
            own = ("m", "j") if axis == "j" else (axis,)
            spelt = {
                ",".join(str(self.label(d.DIMENSIONS[x], place[x])) for x in own): place for place in world.places(own)
            }
            found.append([spelt.get(name) for name in bound.axes[axis].names()])
        entries = itertools.product(*found)
        return [None if None in each else tuple(map(ChainMap(*each).get, letters)) for each in entries]


def _needs_every_year(case):
    """Whether a further year, in which all the data are absent, would change the meaning or be an error."""
    whole = [*case.targets, *(each.name for each in case.evidence if each.is_assessment)]
    conditions = [*case.keeps, *(each.where for each in case.parts(d.Reduce))]
    series = [each.law for each in case.of_kind(d.Latent).values() if each.law.over]
    reads = [each for each in d.walk([conditions, series]) if isinstance(each, d.Read)]
    letters = [
        *(x.over for x in case.parts(d.Reduce)),
        *(x.at for x in reads),
        *(case.variables[x].letters for x in whole),
    ]
    return bool(case.parts(d.Rolling)) or any({"t", "u"} & {*each} for each in letters)


def _source(table, form, path):
    rows = table.reset_index()
    if form == "DataFrame":
        return rows
    if form == "runs" and "member" in rows:
        runs = rows.assign(run=rows.groupby(["model", "member"], sort=False).ngroup())
        labels = runs.drop_duplicates("run").set_index("run").sort_index()
        others = [each for each in table.index.names if each not in ("model", "member")]
        arrays = runs.set_index(["run", *others])[list(table)].to_xarray()
        return arrays.assign_coords({each: ("run", labels[each].to_numpy(object)) for each in ("model", "member")})
    if form == "csv":
        rows.to_csv(path, index=False)
    elif form == "json":
        path.write_text(json.dumps(rows.astype(object).where(rows.notna(), None).to_dict("records")))
    elif form == "xlsx":
        rows.to_excel(path, index=False)
    else:
        arrays = table.to_xarray().sel({each: rows[each].drop_duplicates().to_numpy() for each in table.index.names})
        if form in ("Dataset", "runs"):
            return arrays
        arrays.to_netcdf(path) if form == "nc" else arrays.to_zarr(path, zarr_format=2)
    return path
