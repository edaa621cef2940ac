"""Each standing statement to its part of the Model."""

from __future__ import annotations

import dataclasses
import math

from interp.errors import Problems, Span, fault
from interp.model import names
from interp.model.distributions import FAMILIES
from interp.model.expressions import ONE, ZERO, Constant, Expr, Law, Ref, apply
from interp.model.functions import ENSEMBLE
from interp.model.indices import DRAWS
from interp.model.listed import count_listed
from interp.model.model import Analog, Evidence, Keep, Model, Requirement, Target, Variable
from interp.model.resolve import Resolver
from interp.model.scalars import constant_value
from interp.model.scope import Scope
from interp.syntax import tree
from interp.wording import count


@dataclasses.dataclass(frozen=True)
class Equation:
    """`y_mj = X_m + eps_mj` where `y_mj` is data, before it is solved for its random term."""

    statement: tree.Define
    left: Ref
    right: Expr


class Drafter:
    def __init__(self, scope: Scope, problems: Problems) -> None:
        self._scope = scope
        self._resolver = Resolver(scope, problems)
        self._variables: dict[str, Variable] = {}
        self._evidence: list[Evidence] = []
        self._keeps: list[Keep] = []
        self._requirements: list[Requirement] = []
        self._targets: dict[Ref, Target] = {}
        self._analogs: list[Analog] = []
        self._sources: list[tree.DescribeSource] = []
        self._picks: dict[tuple, Ref] = {}
        self._estimated: dict[str, Span] = {}
        self.equations: list[Equation] = []

    def model(self, title: str) -> Model:
        unstated = (*self._scope.declared.values(), *self._scope.undefined.values())
        unstated += tuple(self._resolver.reductions.memberships.values())
        variables = {variable.name: variable for variable in unstated} | self._variables
        for name, span in self._estimated.items():
            together = tuple(other for other, its in self._estimated.items() if its == span)
            variables[name] = dataclasses.replace(variables[name], estimated_with=together)
        return Model(
            title,
            self._scope.indices,
            variables,
            tuple(self._evidence),
            tuple(keep for keep in self._keeps if keep.name != DRAWS),
            tuple(self._targets.values()),
            tuple(self._analogs),
            sources=tuple(self._sources),
            requirements=tuple(self._requirements),
            draw_keeps=tuple(keep for keep in self._keeps if keep.name == DRAWS),
        )

    def add(self, statement: tree.Statement) -> None:
        name, resolver = statement.name, self._resolver
        common = statement.span, statement.description
        match statement:
            case tree.DescribeSource():
                self._sources.append(statement)
            case tree.Require():
                condition = resolver.expression(statement.condition)
                letters = self._scope.indices.ordered(condition.free)
                self._requirements.append(Requirement("require", letters, *common, condition=condition))
            case tree.Keep() if name.spelling == DRAWS:
                condition = resolver.over((), statement.condition, "keep draws")
                self._keeps.append(Keep(DRAWS, (), *common, condition=condition))
            case tree.Keep():
                letter = self._scope.indices.named(name)
                letters = (*(self._scope.indices.parent(letter) or ""), letter)
                condition = resolver.over(letters, statement.condition, f"keep {letter}")
                self._keeps.append(Keep(letter, letters, *common, condition=condition))
            case tree.Target():
                value = self._reference(name)
                target = Target(name.spelling, self._scope.letters(name), name.span, statement.description, value=value)
                self._targets.setdefault(value, target)
            case tree.Assess():
                value = self._reference(name)
                letters = tuple(letter for letter in self._scope.letters(name) if letter in value.free)
                law = resolver.law(letters, statement.distribution, name.span.text)
                title = f"assess {name.span.text}"
                self._evidence.append(Evidence(title, letters, *common, value=value, law=law, is_assessment=True))
            case tree.Analog():
                self._add_analog(statement)
            case tree.Define() | tree.Distribute() if self._scope.variable(name).is_data:
                self._add_likelihood(statement)
            case _:
                self._scope.left_side(name)
                variable = self._stated(statement, self._scope.variable(name))
                self._variables[variable.name] = variable

    def _reference(self, name: tree.Name) -> Ref:
        if name.spelling in self._scope.indices:
            raise fault(f"`{name.spelling}` is an index, not a variable", name.span)
        ref = self._scope.reference(name)
        letters = self._scope.letters(name)
        if len(set(letters)) < len(letters) or any(self._scope.indices.parent(pick.spelling) for pick, _ in name.picks):
            raise fault("give this part of the variable a name of its own", name.span, f"`part = {name.span.text}`")
        self._scope.indices.check_nesting(ref.free, name.span)
        return ref

    def _stated(self, statement: tree.Statement, variable: Variable) -> Variable:
        resolver, letters = self._resolver, variable.letters
        match statement:
            case tree.ReadData():
                if statement.stacked and not letters:
                    fix = "list the names as labels too: `index k = [A, B]; data Y_k from [A, B]`"
                    raise fault(f"`{variable.name}` has no index to stack these along", statement.name.span, fix)
                stem = names.split(variable.name, self._scope.indices)[0]
                origins = statement.origins or (tree.Origin(statement.name.span, None, stem),)
                return dataclasses.replace(variable, origins=origins, stacked=statement.stacked)
            case tree.GiveData(value=tree.Values() as values):
                return dataclasses.replace(variable, values=self._listed(values, letters, variable.name))
            case tree.Estimate():
                return self._estimate(statement, variable)
            case tree.GiveData(value=value) | tree.Define(value=value):
                assert not isinstance(value, tree.Values)
                start = getattr(statement, "start", None)
                return dataclasses.replace(
                    variable,
                    definition=resolver.over(letters, value, variable.name),
                    start=start and resolver.over(letters, start, variable.name),
                )
        assert isinstance(statement, tree.Distribute)
        written = statement.distribution
        if isinstance(written, tree.Call) and written.function.spelling == ENSEMBLE.name:
            return dataclasses.replace(variable, definition=self._ensemble(written, variable))
        return dataclasses.replace(variable, law=resolver.law(letters, written, variable.name))

    def _estimate(self, statement: tree.Estimate, variable: Variable) -> Variable:
        def over(node: tree.Expression) -> Expr:
            return self._resolver.over(variable.letters, node, variable.name)

        objective, bounds = over(statement.value), [over(each) for each in statement.bounds]
        usual = apply("/", apply("+", *bounds), Constant(2.0)) if bounds else ONE
        start, (lower, upper) = over(statement.start) if statement.start else usual, bounds or (None, None)
        self._estimated[variable.name] = statement.span
        return dataclasses.replace(variable, definition=objective, start=start, lower=lower, upper=upper)

    def _listed(self, values: tree.Values, letters: tuple[str, ...], name: str) -> list:
        if not letters:
            raise fault(f"this list has more levels than `{name}` has indices", values.span, "as in `Y_k = [1, 2]`")
        index = self._scope.indices[letters[0]]
        if not index.listed or index.parent:
            raise fault(
                f"a list needs an index whose labels are listed in the spec, and those of `{index.letter}` are not",
                values.span,
                f"list them: `index {index.letter} = {index.noun}[first, second]`",
            )
        if not index.names or all(isinstance(label, tree.Text) for label in index.listed):
            size = count_listed(index.listed)
            if size != len(values.items):
                lengths = f"{count(len(values.items), 'value')}, but `{index.letter}` has {count(size, 'label')}"
                raise fault(f"this list has {lengths}", values.span)
        items: list = []
        for item in values.items:
            if isinstance(item, tree.Values):
                items.append(self._listed(item, letters[1:], name))
            elif len(letters) > 1:
                raise fault(f"`{name}` needs a list here, over `{letters[1]}`", item.span)
            elif (number := constant_value(self._resolver.expression(item), {})) is None or not math.isfinite(number):
                raise fault("a list holds finite numbers only", item.span, "compute with names in another statement")
            else:
                items.append(number)
        return items

    def _ensemble(self, call: tree.Call, variable: Variable) -> Expr:
        """One uniform number picks the model for every `Ensemble` with the same index and weights."""
        with self._resolver.running_over(variable.letters):
            reduce = self._resolver.reductions.ensemble(call, ZERO)
        self._resolver.check_bound(reduce, variable.letters, variable.name)
        self._scope.indices.check_nesting(reduce.free, call.span)
        value, where, weights, _ = reduce.operands
        same_weights = weights.variable if isinstance(weights, Ref) and len(weights.at) == 1 else weights
        key = self._scope.indices[reduce.over[0]].extent, same_weights
        if key not in self._picks:
            uniform = Law(FAMILIES["Uniform"], ("lower", "upper"), operands=(ZERO, ONE), span=call.span)
            about = f"picks one {self._scope.indices[reduce.over[0]].noun} by weight"
            pick = Variable(f"pick for {variable.name}", (), call.span, about, law=uniform, is_hidden=True)
            self._variables[pick.name] = pick
            self._picks[key] = pick.whole
        return dataclasses.replace(reduce, operands=(value, where, weights, self._picks[key]))

    def _add_likelihood(self, statement: tree.Define | tree.Distribute) -> None:
        name = statement.name
        letters, value = self._scope.left_side(name), self._scope.reference(name)
        if isinstance(statement, tree.Distribute):
            law = self._resolver.law(letters, statement.distribution, name.spelling)
            self._evidence.append(
                Evidence(name.spelling, letters, statement.span, statement.description, value=value, law=law)
            )
        elif statement.start or isinstance(statement, tree.Estimate):
            raise fault(f"`{name.spelling}` is data, so there is nothing to solve for", name.span)
        else:
            right = self._resolver.over(letters, statement.value, name.spelling)
            self.equations.append(Equation(statement, value, right))

    def _add_analog(self, statement: tree.Analog) -> None:
        name = statement.name
        letters = self._scope.left_side(name)
        with self._resolver.running_over(letters):
            value = self._resolver.expression(statement.value)
        models = self._scope.indices.axes(self._scope.indices.ordered(value.free - set(letters)))[:1]
        parents = [self._scope.indices.parent(letter) or letter for letter in models]
        self._resolver.check_bound(value, (*letters, *models, *parents), name.spelling)
        if not models:
            raise fault("an analog has one value for each model", statement.value.span, "as in `analog y = y_m`")
        of = self._scope.reference(name)
        self._analogs.append(Analog(name.spelling, letters, statement.span, statement.description, of=of, value=value))
