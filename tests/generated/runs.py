"""How many examples a test runs, and on which of them it spends its time."""

import contextlib

from hypothesis import HealthCheck, Phase, assume, settings
from hypothesis.errors import UnsatisfiedAssumption
from hypothesis.internal.conjecture import providers

# Hypothesis also draws the literals of whichever modules are loaded, so that examples would follow the tests' order.
providers._get_local_constants = lambda: providers._local_constants


def examples(quick, long):
    """The same examples each time; under `--hypothesis-profile=long`, more of them, and new ones."""
    is_long = settings.get_current_profile_name() == "long"
    return settings(
        max_examples=long if is_long else quick,
        derandomize=not is_long,
        database=None,
        deadline=None,
        print_blob=True,
        # Shrinking takes minutes, so the quick run shows a failure as it finds it.
        phases=[Phase.generate, *[Phase.shrink] * is_long],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )


class Variety:
    """Hypothesis follows each new example with several near copies, which are not worth a compilation each.

    They are passed over until an example fails, since shrinking needs them.
    """

    def __init__(self):
        self._seen, self._has_failed = set(), False

    @contextlib.contextmanager
    def unless_seen(self, case):
        world = repr(case.world)
        assume(self._has_failed or world not in self._seen)
        self._seen.add(world)
        try:
            yield
        except UnsatisfiedAssumption:
            raise
        except Exception:
            self._has_failed = True
            raise
