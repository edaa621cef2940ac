"""The datasets, and the published files that they are made from."""

from __future__ import annotations

from dataclasses import dataclass

ADDRESS = "https://raw.githubusercontent.com/netzeroasap/CMIP_BAYES/d07d17766caccacbf556e7266564110a3b294d53/data/"
COLLECTED_BY = "Collected by Kate Marvel in github.com/netzeroasap/CMIP_BAYES, which states no licence."


@dataclass(frozen=True)
class Published:
    path: str
    """Below `ADDRESS`."""
    sha256: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


@dataclass(frozen=True)
class PublicDataset:
    file: str
    content: str
    credit: str
    published: tuple[Published, ...]
    spec: str = ""
    """A shipped spec that reads it with no other data."""

    @property
    def name(self) -> str:
        return self.file.partition(".")[0]


_FEEDBACKS = Published(
    "feedbacks/cmip56_forcing_feedback_ecs.json", "ce68a6825471da0ca2c1ff3527130a70029825de780684b99fe92fd6c8811065"
)
_CONSTRAINTS_CMIP5 = Published(
    "emergent_constraints/Schlund_esd-11-1233-2020-t05_CMIP5.xlsx",
    "9212a6881c28000d6390b246a85356bd7532295459df8ead6ed6df910edbfe77",
)
_CONSTRAINTS_CMIP6 = Published(
    "emergent_constraints/Schlund_esd-11-1233-2020-t06_CMIP6.xlsx",
    "206057c3b7bb33f03b53ddb489c0a1c64c7aba237dd29cdde9d2bea16b7c9158",
)
_CARBON = Published(
    "carbon_cycle/TCREsource_betagamma.csv", "c563ef5aa70aca89df458616774a3e32a65f0b75cc31f54cf86facd172c4f396"
)
_PROCESSES = Published(
    "carbon_cycle/lookup_table.nc", "5a6385b9079bc17e65d72c4fde09bfd849b4b05491dd979e7799ed40bce34543"
)
_HADCRUT = Published(
    "global_mean_T/HadCRUT.5.0.2.0.analysis.ensemble_series.global.annual.nc",
    "0c95c34d880789959df80ddc6e5146ba7ce566c0bd09a4565dfeb8a2df1fe7dc",
)
_GISTEMP = Published("global_mean_T/GISTEMP.csv", "e3fd8517cb317b93b761f93a068ae7f26cb22e755d46e81be8863a7e67f68832")

_ZELINKA = "Zelinka et al. (2020), doi:10.1029/2019GL085782, version 2.2"
_SCHLUND = "Schlund et al. (2020), doi:10.5194/esd-11-1233-2020"

DATASETS = {
    each.name: each
    for each in (
        PublicDataset(
            "ecs_cmip6.csv",
            "ECS, forcing and feedbacks of CMIP6 runs",
            _ZELINKA,
            (_FEEDBACKS,),
            "correlated_random_effects",
        ),
        PublicDataset(
            "ecs_cmip5.csv",
            "ECS, forcing and feedbacks of CMIP5 runs",
            _ZELINKA,
            (_FEEDBACKS,),
            "correlated_random_effects",
        ),
        PublicDataset(
            "constraints_cmip6.csv",
            "ECS and 11 emergent constraints of CMIP6 models",
            _SCHLUND,
            (_CONSTRAINTS_CMIP6,),
            "emergent_constraint",
        ),
        PublicDataset(
            "constraints_cmip5.csv",
            "ECS and 11 emergent constraints of CMIP5 models",
            _SCHLUND,
            (_CONSTRAINTS_CMIP5,),
            "emergent_constraint",
        ),
        PublicDataset(
            "carbon.nc",
            "land beta and gamma at 4xCO2, and the processes that each model includes",
            "Arora et al. (2020), extended by Marvel et al.",
            (_CARBON, _PROCESSES),
            "process_bias",
        ),
        PublicDataset(
            "hadcrut.nc",
            "HadCRUT5's 200 realizations of annual global temperature, minus 1951-1980",
            "Morice et al. (2021), Met Office and CRU, Open Government Licence v3",
            (_HADCRUT,),
        ),
        PublicDataset("gistemp.csv", "GISTEMP's annual global temperature, minus 1951-1980", "NASA GISS", (_GISTEMP,)),
    )
}
