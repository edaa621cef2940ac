"""What features.py times: each input at two sizes, and each command with its twin in the API."""

import synthetic

import interp
from interp import load

CRE, OTHER, AR1 = "correlated_random_effects", "indistinguishable", "ar1_variability"
PER_CELL = "data y_mj from tas; sigma = 0.02"
WHOLE_SERIES = ("data y_mjt from tas", "index t = year")
LAND = {"region": "land"}


def saved_fit(path, models, runs):
    synthetic.ensemble("fitted.nc", models, runs)
    load(CRE).fit("fitted.nc").save(path)


def saved_map(path, *sizes):
    synthetic.fields("mapped.nc", *sizes)
    load("weighted_map").fit("mapped.nc").save(path)


def with_record(path, models):
    synthetic.regional(path, models, 1)
    synthetic.regional("obs.nc", 0, 3)


def with_ensemble(path, lines):
    synthetic.long_spec(path, lines)
    synthetic.ensemble("few.nc", 30, 3)


# Each has the function that makes it, then a label and that function's arguments for each size.
ENSEMBLES = ("30 models × 3 runs", 30, 3), ("500 models × 20 runs", 500, 20)
GRIDS = ("20 models, 20°", 20, 9, 18), ("50 models, 1°", 50, 180, 360)
INPUTS = {
    "runs.nc": (synthetic.ensemble, *ENSEMBLES),
    "fit.nc": (saved_fit, *ENSEMBLES),
    "fields.nc": (synthetic.fields, *GRIDS),
    "map.nc": (saved_map, *GRIDS),
    "series.nc": (synthetic.series, ("30 runs, 30 years", 10, 3, 30), ("10,000 runs, 250 years", 500, 20, 250)),
    "trends.nc": (synthetic.series, ("30 runs, 30 years", 10, 3, 30), ("150 runs, 250 years", 30, 5, 250)),
    "regional.nc": (with_record, ("30 models, 250 years", 30), ("500 models, 250 years", 500)),
    "long.interp": (with_ensemble, ("20 lines", 20), ("500 lines", 500)),
    "archive": (synthetic.archive, ("1 run, 30 years, 5°", 1, 30, 36, 72), ("1 run, 250 years, 1°", 1, 250, 180, 360)),
    "files": (synthetic.archive, ("10 files, 10°", 10, 10, 18, 36), ("500 files, 10°", 500, 10, 18, 36)),
}


def fitting(spec, file, *settings):
    """With no twin, since that would be `Spec.fit` again."""
    return file, f"fit {spec} --data {file} " + " ".join(f"--set '{each}'" for each in settings), None


def constraining(spec):
    return "regional.nc", f"fit {spec} --data cmip=regional.nc --data obs=obs.nc --select region=land", None


# Each has its input, its command and its twin.
FEATURES = {
    "specs": (None, "specs", interp.specs),
    "datasets": (None, "datasets", lambda: interp.list_datasets()),
    "check": ("long.interp", "check long.interp", lambda: str(load("long.interp").check())),
    "check-data": ("runs.nc", f"check {CRE} --data runs.nc", lambda: str(load(CRE).check("runs.nc"))),
    "compile": ("long.interp", "compile long.interp", lambda: load("long.interp").compile()),
    "draw": ("long.interp", "draw long.interp -o long.svg", lambda: load("long.interp").draw().save("long.svg")),
    "latex": ("long.interp", "latex long.interp -o long.tex", lambda: load("long.interp").latex().save("long.tex")),
    "simulate": (
        "runs.nc",
        f"simulate {CRE} --data runs.nc -o made.nc",
        lambda: load(CRE).simulate("runs.nc").save("made.nc"),
    ),
    "fit": ("runs.nc", f"fit {CRE} --data runs.nc", lambda: str(load(CRE).fit("runs.nc"))),
    "fit-out": ("runs.nc", f"fit {CRE} --data runs.nc -o out.nc", lambda: load(CRE).fit("runs.nc").save("out.nc")),
    "fit-long": ("long.interp", "fit long.interp --data few.nc", None),
    "fit-by": (
        "fields.nc",
        f"fit {CRE} --data fields.nc --set '{PER_CELL}' --by lat,lon -o by.nc",
        lambda: load(CRE, set=PER_CELL).fit_by("lat,lon", "fields.nc").save("by.nc"),
    ),
    AR1: fitting(AR1, "trends.nc", *WHOLE_SERIES),
    "warming_constraint": constraining("warming_constraint"),
    "rea": constraining("rea"),
    "climwip": fitting("climwip", "fields.nc"),
    "bma": fitting("bma", "runs.nc"),
    "weighted_series": fitting("weighted_series", "series.nc"),
    "weighted_map": fitting("weighted_map", "fields.nc"),
    "compare": (
        "runs.nc",
        f"compare {CRE} {OTHER} --data runs.nc",
        lambda: str(interp.compare([CRE, OTHER], "runs.nc")),
    ),
    "sensitivity": ("runs.nc", f"sensitivity {CRE} --data runs.nc", lambda: str(load(CRE).sensitivity("runs.nc"))),
    "verify": (
        "regional.nc",
        "verify rea --data cmip=regional.nc --select region=land",
        lambda: str(interp.verify("rea", {"cmip": "regional.nc"}, select=LAND)),
    ),
    "summary": ("fit.nc", "summary fit.nc", lambda: str(interp.open_result("fit.nc").table())),
    "plot": ("fit.nc", "plot fit.nc -o fit.pdf", lambda: interp.plot("fit.nc").save("fit.pdf")),
    "plot-map": ("map.nc", "plot map.nc -o map.pdf", lambda: interp.plot("map.nc").save("map.pdf")),
    "report": ("fit.nc", "report fit.nc -o fit.html", lambda: interp.report("fit.nc").save("fit.html")),
    "gather": ("archive", "gather archive -o means.nc", lambda: interp.gather("archive", "means.nc")),
    "gather-files": ("files", "gather files -o many.nc", lambda: interp.gather("files", "many.nc")),
}

# Each spec has the options that give the ensemble, and those that give the observations.
REGIONAL = "--data cmip=cmip.nc --select region=land", "--data obs=obs.nc"
VERIFIED = {
    "regression.interp": ("--data cmip.nc", ""),
    "rea": REGIONAL,
    "warming_constraint": REGIONAL,
    "kcc": REGIONAL,
}
