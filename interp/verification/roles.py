"""What a spec's `analog` statements make of it: which data a truth supplies, and which target is scored."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence, Set
from functools import cached_property

from interp.analysis.masking import letters_crossed
from interp.errors import fault
from interp.model.expressions import ONE, Expr, Reduce
from interp.model.functions import ENSEMBLE
from interp.model.model import Analog, Keep, Model, Node, Requirement, Variable
from interp.syntax import tree
from interp.wording import quoted


class Roles:
    def __init__(self, model: Model, name: str) -> None:
        self.written = model
        analogs = {each.of.variable: each for each in model.analogs}
        scored = [
            x for x in model.targets if x.value.variable in analogs and not _is_given(model, analogs[x.value.variable])
        ]
        if not scored:
            example = model.targets[0].name if model.targets else "X"
            fix = (
                f"say what each model gives for it, as in `analog {example} = ...`, with the model's index on the right"
            )
            raise fault(f"no target of {name} has an `analog`, so there is nothing to score", fix=fix)
        self.target, self.truth = scored[0], analogs[scored[0].value.variable]
        letter = self.candidate_letter(self.truth)
        self.letter = model.indices.parent(letter) or letter
        self.dimension = model.indices[self.letter].dimension
        self.model_letters = frozenset(
            x
            for x, index in model.indices.items()
            if (index.parent or index.member or index).dimension == self.dimension
        )
        """The indices over models, their members and their groups."""
        self.observed = [analog for analog in analogs.values() if _is_given(model, analog)]
        self.observed = [x for x in self.observed if x.of.variable in self.forecast.variables]

    def candidate_letter(self, analog: Analog) -> str:
        """The index over the models or runs for which an analog has values."""
        return self.written.indices.axes(self.written.indices.ordered(analog.value.free - set(analog.letters)))[0]

    @property
    def analogs(self) -> list[Analog]:
        return [self.truth, *self.observed]

    @property
    def supplied(self) -> set[str]:
        """The variables that a truth gives in the place of the real observations."""
        return {each.of.variable for each in self.observed}

    @property
    def keeps_of_cells(self) -> list[Keep]:
        """Those over anything but the models."""
        return [keep for keep in self.forecast.keeps if keep.name not in self.model_letters]

    def informed(self, model: Model) -> Set[str]:
        """The variables that the observations reach."""
        return model.downstream(self.supplied & model.variables.keys())

    @cached_property
    def forecast(self) -> Model:
        """Just what the scored target needs, with each observation as data that will be supplied."""
        variables = dict(self.written.variables)
        for name in self.supplied:
            own = variables[name]
            variables[name] = Variable(
                name, own.letters, own.span, is_data=True, origins=(tree.Origin(own.span, None, name),)
            )
        return self._pruned(dataclasses.replace(self.written, variables=variables))

    @cached_property
    def readable(self) -> Model:
        """For binding: the forecast and the analogs together, with the observations left unread."""
        names = [*self.forecast.variables, *self.analog_model.variables]
        variables = {
            x: self.forecast.variables.get(x) or self.written.variables[x] for x in self.written.variables if x in names
        }
        for name in self.supplied & variables.keys():
            variables[name] = dataclasses.replace(variables[name], origins=())
        return dataclasses.replace(
            self.forecast,
            variables=variables,
            requirements=(*self.forecast.requirements, *self.analog_model.requirements),
        )

    @cached_property
    def analog_model(self) -> Model:
        """What the analogs read. Their values stand as requirements, so that their indices count as used."""
        values = tuple(Requirement(x.name, x.letters, x.span, condition=x.value) for x in self.analogs)
        return self.written.only(frozenset().union(*(each.reads for each in values)), requirements=values)

    def unconstrained(self) -> Model:
        """The forecast without the observations: their likelihoods are dropped, and weights that use them are equal."""
        model = self.forecast
        informed = self.informed(model)

        def is_free(node: Node) -> bool:
            return informed.isdisjoint(node.reads)

        def equalised(expr: Expr) -> Expr:
            if isinstance(expr, Reduce) and expr.reduction is ENSEMBLE:
                value, where, weights, pick = expr.operands
                if not informed.isdisjoint(weights.reads):
                    return dataclasses.replace(expr, operands=(value, where, ONE, pick))
            return expr

        prior = self._pruned(
            dataclasses.replace(
                model.rewritten(equalised),
                evidence=tuple(filter(is_free, model.evidence)),
                keeps=tuple(x for x in model.keeps if is_free(x) or x.name not in self.model_letters),
                requirements=tuple(filter(is_free, model.requirements)),
                draw_keeps=tuple(filter(is_free, model.draw_keeps)),
            )
        )
        behind = prior.behind_evidence.union(prior.upstream([self.target.value.variable]))
        if used := [each.name for each in self.observed if each.of.variable in behind]:
            message = f"`{self.target.name}` is computed from {quoted(used)}, so it has no prior to be scored against"
            raise fault(message, self.target.span, "write its unconstrained form as a spec: `--baseline SPEC`")
        return prior

    def mixes_models(self, node: Node) -> bool:
        """Whether any value of this node reads more than its own model."""
        indices = self.written.indices
        across = {x for x in self.model_letters if not indices.parent(x)}
        return any(across & letters_crossed(part) for part in node.parts())

    def _pruned(self, model: Model) -> Model:
        parts = {name: getattr(model, name) for name in ("evidence", "keeps", "requirements", "draw_keeps")}
        needed = self.target.reads.union(*(node.reads for nodes in parts.values() for node in nodes))
        return model.only(needed, targets=(self.target,), **parts)


def only_keeps(model: Model, keeps: Sequence[Keep]) -> Model:
    """Just what is needed to apply them."""
    return model.only(frozenset().union(*(keep.reads for keep in keeps)), keeps=tuple(keeps))


def _is_given(model: Model, analog: Analog) -> bool:
    """Whether it is the analog of an observation: of data, or of something computed without the models."""
    name, over = analog.of.variable, {model.indices[x].dimension for x in analog.value.free - set(analog.letters)}
    behind = {model.indices[x].dimension for other in model.upstream([name]) for x in model.variables[other].letters}
    return model.variables[name].is_data or (name not in model.unknowns and over.isdisjoint(behind))
