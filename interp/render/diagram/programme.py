"""A linear programme, stated as what is required and what is preferred.

The solver's rounding errors differ from run to run. Unequal costs and rounded values keep them out of the diagram.
"""

import random

from kiwisolver import Constraint, Expression, Solver, Variable


class Programme:
    def __init__(self) -> None:
        self._solver = Solver()
        self._tie_breaker = random.Random(0)

    def variable(self) -> Variable:
        """It is never negative."""
        variable = Variable()
        self.require(variable >= 0)
        return variable

    def require(self, *constraints: Constraint) -> None:
        for constraint in constraints:
            self._solver.addConstraint(constraint)

    def prefer(self, constraint: Constraint, cost: float) -> None:
        """The cost is that of missing it by 1."""
        self._solver.addConstraint(constraint | cost * (1 + self._tie_breaker.random() / 100))

    def solve(self) -> None:
        self._solver.updateVariables()


def value(solved: Variable | Expression) -> float:
    return round(solved.value(), 6)
