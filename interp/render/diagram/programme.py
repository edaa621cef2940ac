"""A linear programme, stated as what is required and what is preferred."""

from kiwisolver import Constraint, Solver, Variable


class Programme:
    def __init__(self) -> None:
        self._solver = Solver()

    def variable(self) -> Variable:
        """Never negative. Meeting the variables one at a time also makes the solver break ties alike in every run."""
        variable = Variable()
        self.require(variable >= 0)
        return variable

    def require(self, *constraints: Constraint) -> None:
        for constraint in constraints:
            self._solver.addConstraint(constraint)

    def prefer(self, constraint: Constraint, cost: float) -> None:
        """The cost is that of missing it by 1."""
        self._solver.addConstraint(constraint | cost)

    def solve(self) -> None:
        self._solver.updateVariables()
