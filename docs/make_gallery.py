"""Writes gallery.md and its images, from synthetic data alone, by running the commands that the page shows.

python docs/make_gallery.py [FOLDER]
"""

import contextlib
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from interp.cli import main

INTRODUCTION = """# Gallery

**All data on this page are synthetic.** They come from `interp simulate`, and say nothing about the climate.
Each image is just what its command wrote; the commands run in order in an empty folder.
[Diagrams and equations](diagrams.md) and [Figures and reports](figures.md) have the options.
`python docs/make_gallery.py` makes this page.
"""

SPECS = {
    "warming.interp": """"Models and the real world warm at rates from one distribution."
index m = model
index t = year[1980..2060]
index h = year[1980..2020]
data T_mt from tas
data T_obs_h from observed

mu ~ Normal(0.25, 0.2); s ~ HalfNormal(0.1)
rate ~ N(mu, s^2); rate_m ~ N(mu, s^2)

T_t = rate*(t - 1980)/10     "forced warming"
T_mt ~ Normal(rate_m*(t - 1980)/10, 0.1)
T_obs_h ~ Normal(T_h, 0.25)
target T_t
""",
    "weighted.interp": """"Models weighted by an assessed range."
index m = model
index j = member in m
data y_mj from ECS

X_m = mean(y_mj, j)
w_m = pdf(X_m, LogNormal(q17=2.5, q83=4))
X ~ Ensemble(X_m, over=m, weights=w_m)   "climate sensitivity"
target X
""",
    "fields.interp": """"Made-up fields: each model has an error in waves, and warms more towards the poles."
index m = model; index k = [1..3]
index y = lat[-80..80 by 20]; index x = lon[10..350 by 20]; index t = year[2020..2100 by 5]
data tas_myx; data observed_yx; data warming_myx; data gsat_mt

lean_mk ~ Normal(0, 0.8); rate_m ~ Normal(2.3 + 0.5*sum(lean_mk^2, k), 0.4)
climate_y = 20*cos(y*pi/180)^2
observed_yx ~ Normal(climate_y, 0.3)
tas_myx ~ Normal(climate_y + sum(lean_mk*sin(k*(x + 2*y)*pi/180), k), 0.3)
warming_myx ~ Normal(rate_m*(1.6 - cos(y*pi/180)) + lean_mk[k=1]*sin(x*pi/180), 0.1)
gsat_mt ~ Normal(1 + rate_m*(t - 2020)/80, 0.05)
""",
    "quality.interp": """"Weights by quality and uniqueness."
index m, n = model
index c = (lat, lon)
index t = year
index l = [2, 4]
data lat_c
data T_mc from tas; data T_obs_c from observed; data dT_mc from warming; data G_mt from gsat

area_c = cos(lat_c*pi/180)
D_m = sqrt(mean((T_mc - T_obs_c)^2, c, weights=area_c))
S_mn = sqrt(mean((T_mc - T_nc)^2, c, weights=area_c))
r = 0.5    "radius of quality"
w_m = exp(-(D_m/r)^2)/(1 + sum(exp(-(S_mn/0.6)^2), n, where=m != n))

X ~ Ensemble(G_mt[t=2100], over=m, weights=w_m)    "warming in 2100"
G_t ~ Ensemble(G_mt, over=m, weights=w_m)          "global warming"
dT_c ~ Ensemble(dT_mc, over=m, weights=w_m)        "warming"
year_l ~ Ensemble(first(G_mt >= l, t), over=m, weights=w_m)    "year reached"
analog T_obs_c = T_mc; analog X = G_mt[t=2100]
target X, G_t, dT_c, year_l
""",
}

# Each heading's commands. The last one writes the image.
SECTIONS = {
    "The diagram of a spec": ["draw correlated_random_effects -o readme_diagram.svg"],
    "A diagram with distributions, and the included file set apart": [
        "draw sequential_constraints --distributions --mark-includes --legend -o diagram_constraints.svg"
    ],
    "A diagram with crossed plates, in grey": [
        "draw process_bias --hide-definitions --greyscale -o diagram_process.svg"
    ],
    "A posterior over the models' values": [
        "simulate correlated_random_effects --set 'X = 3' --set 's = 1' -o cmip.nc",
        "fit correlated_random_effects --data cmip.nc -o result.nc",
        "plot result.nc --units K -o readme_posterior.svg",
    ],
    "Several interpretations of one ensemble": [
        "fit indistinguishable --data cmip.nc -o indistinguishable.nc",
        "fit correlated_random_effects --data cmip.nc --set 'rho = 0' -o independent.nc",
        "plot result.nc independent.nc indistinguishable.nc --units K "
        "--name 'Shared bias' --name 'Independent biases' --name Indistinguishable -o several.svg",
    ],
    "An exact, weighted ensemble": [
        "fit weighted.interp --data cmip.nc -o weighted.nc",
        "plot weighted.nc --kind posterior --units K -o weighted.svg",
    ],
    "Each model": ["plot result.nc --kind forest --units K -o forest.svg"],
    "Prior against posterior": ["plot result.nc --kind prior --units K -o prior.svg"],
    "Emergent constraints": [
        "simulate sequential_constraints --set 'X = 3' --set 's = 1' --set 'a_k = -0.7' --set 'c_k = 1' "
        "--set 'sigma_reg_k = 0.35' -o observables.nc",
        "fit sequential_constraints --data observables.nc -o constrained.nc",
        "plot constrained.nc --units K -o constraint.svg",
    ],
    "Predictive checks": ["plot constrained.nc --kind predictive --units K -o predictive.svg"],
    "A sweep": [
        "fit correlated_random_effects --data cmip.nc --sweep 'rho = 0, 0.25, 0.5, 0.75, 0.9' -o sweep.nc",
        "plot sweep.nc --units K -o sweep.svg",
    ],
    "Sensitivity to each prior": [
        "sensitivity correlated_random_effects --data cmip.nc -o sensitivity.nc",
        "plot sensitivity.nc -o sensitivity.svg",
    ],
    "Sensitivity to each model": ["plot sensitivity.nc --kind influence -o influence.svg"],
    "A target over time": [
        "simulate warming.interp --set 'mu = 0.3' --set 's = 0.07' --size model=12 -o series.nc",
        "fit warming.interp --data series.nc -o warming.nc",
        "plot warming.nc --units K -o fan.svg",
    ],
    "Weights": [
        "simulate fields.interp --size model=14 -o fields.nc",
        "fit quality.interp --data fields.nc -o quality.nc",
        "plot quality.nc --kind weights -o weights.svg",
    ],
    "Quality against uniqueness": ["plot quality.nc --kind quality -o quality.svg"],
    "One quantity of the models against another": ["plot quality.nc --kind scatter --units K -o scatter.svg"],
    "Distances": ["plot quality.nc --kind distances --units tas=K -o distances.svg"],
    "A family tree": ["plot quality.nc --kind dendrogram --units tas=K -o dendrogram.svg"],
    "A Taylor diagram": ["plot quality.nc --kind taylor -o taylor.svg"],
    "A weighted series": ["plot quality.nc --kind fan --units K -o weighted_fan.svg"],
    "A weighted map": ["plot quality.nc --kind map --units K -o map.svg"],
    "When a level is reached": ["plot quality.nc --kind reached -o reached.svg"],
    "A swept radius": [
        "fit quality.interp --data fields.nc --sweep 'r = 0.2, 0.3, 0.4, 0.5, 0.7, 1, 1.5' -o radius.nc",
        "plot radius.nc --kind radius --units K -o radius.svg",
    ],
    "An assessment": ["fit bma --data cmip.nc -o bma.nc", "plot bma.nc --units K -o assessed.svg"],
    "Uncertain weights": ["plot bma.nc --kind weights -o drawn_weights.svg"],
    "Several methods and their pool": [
        "compare culling kde_weights correlated_random_effects --data cmip.nc --pool -o methods.nc",
        "plot methods.nc --kind ranges --units K -o ranges.svg",
    ],
    "Out-of-sample scores": [
        "verify quality.interp --data fields.nc --subset 'G_mt[t=2100] > 4' -o skill.nc",
        "plot skill.nc --units K -o scores.svg",
    ],
    "Every case": ["plot skill.nc --kind cases --units K -o cases.svg"],
    "One case": ["plot skill.nc --kind case --units K -o case.svg"],
    "Rank histograms": ["plot skill.nc --kind ranks -o ranks.svg"],
    "Calibrating a radius": [
        "verify quality.interp --data fields.nc --sweep 'r = 0.3..1.5 by 0.1' -o calibration.nc",
        "plot calibration.nc --units K -o calibration.svg",
    ],
}


def image_of(commands: list[str]) -> str:
    return shlex.split(commands[-1])[-1]


def page() -> str:
    parts, unseen = [INTRODUCTION], list(SPECS)
    for heading, commands in SECTIONS.items():
        parts.append(f"## {heading}\n")
        for name in [name for name in unseen if any(name in command for command in commands)]:
            unseen.remove(name)
            parts.append(f"`{name}`:\n\n```interp\n{SPECS[name]}```\n")
        parts.append("```sh\n" + "".join(f"interp {command}\n" for command in commands) + "```\n")
        parts.append(f"![{heading}](gallery/{image_of(commands)})\n")
    return "\n".join(parts)


def write_gallery(folder: Path) -> None:
    (images := folder / "gallery").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for name, text in SPECS.items():
            Path(name).write_text(text, encoding="utf-8")
        for commands in SECTIONS.values():
            for command in commands:
                if main(shlex.split(command)) != 0:
                    sys.exit(f"this failed: interp {command}")
            shutil.copyfile(image_of(commands), images / image_of(commands))
    (folder / "gallery.md").write_text(page(), encoding="utf-8")


if __name__ == "__main__":
    write_gallery(Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent).resolve())
