"""For each shipped Bayesian spec, the real data whose labels and gaps its calibration takes."""

import interp

ECS, T2000, CARBON, CONSTRAINTS = (
    f"cmip/{name}" for name in ("ecs_cmip6.csv", "t2000.csv", "carbon.nc", "constraints_cmip6.csv")
)
OF_T2000 = {"data": [T2000], "set": ["data y_mj from T2000"]}
REGIONAL = {
    "data": [("cmip", "regional/cmip5_tas_europe.nc"), ("obs", "regional/obs_w5e5_tas_europe.nc")],
    "select": {"season": "JJA", "region": "NEU"},
}
# Data made from these specs' priors often need many proposals, or NUTS. Fewer models keep 500 fits affordable.
PROCESS = {"data": [CARBON], "select": {"model": ["CESM2", "CanESM5", "GFDL-ESM4"]}}
WITH_GAPS = ["ACCESS-CM2", "BCC-ESM1", "CESM2-FV2", "E3SM-1-0", "GISS-E2-1-G", "MCM-UA-1-0", "MPI-ESM1-2-HR", "TaiESM1"]
CONSTRAINED = {"data": [CONSTRAINTS], "select": {"model": WITH_GAPS}}
LAYOUTS = {
    "fixed_effects": OF_T2000,
    "random_effects": OF_T2000,
    "indistinguishable": OF_T2000,
    "student_t_variability": {"data": [T2000], "select": {"model": "CESM2"}},
    "ar1_variability": {"data": ["cmip/damip_gsat.nc"], "select": {"model": ["CESM2", "FGOALS-g3", "MRI-ESM2-0"]}},
    "correlated_random_effects": {"data": [ECS]},
    "genealogy": {"data": [ECS, ("genealogy", "genealogy/models.csv")]},
    "direct_observations": {"data": [T2000, "cmip/gsat_observed.nc"]},
    "emergent_constraint": {"data": [CONSTRAINTS]},
    "emergent_constraint_as_published": {"data": [CONSTRAINTS]},
    "sequential_constraints": CONSTRAINED,
    "sequential_constraints_as_published": CONSTRAINED,
    "joint_constraints": CONSTRAINED,
    "process_bias": PROCESS,
    "process_runs": PROCESS,
    "synthetic_process_runs": PROCESS,
    "additive_processes": {"data": [CARBON]},
    "multiplicative_processes": {"data": [CARBON]},
    "kcc": REGIONAL,
    "warming_constraint": REGIONAL,
    "bma": {"data": ["bma/massoud_table1.csv"]},
    "bma_projections": {
        "data": [("table", "bma/massoud_table1.csv"), "global/cmip6_gsat_4ssp.nc", "global/ar6_assessed_warming.csv"],
        "set": ["data y_mj from table.ecs"],
    },
}


def bayesian_specs():
    """Those with evidence, apart from fragments, which the specs that include them cover."""
    models = {name: interp.load(name)._model for name in interp.specs()}
    return [name for name, model in models.items() if model.evidence and not model.gaps]


def calibrated(name, folder, **options):
    layout = LAYOUTS[name]
    data = [folder / each if isinstance(each, str) else (each[0], folder / each[1]) for each in layout["data"]]
    return interp.load(name, set=layout.get("set", ())).calibrate(data, select=layout.get("select"), **options)
