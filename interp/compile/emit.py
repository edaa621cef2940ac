"""Expressions and distributions to Python."""

from __future__ import annotations

import dataclasses
import math
import re

from interp.compile import layout
from interp.compile.absence import Absence, can_fail, negation
from interp.compile.alignment import Aligner, Axes, Code
from interp.compile.products import matrix_products
from interp.compile.sizes import check_code
from interp.model import expressions as ex
from interp.model.expressions import FALSE, ONE, TRUE, Expr
from interp.model.functions import AND, ATOM, COMPARISON, POWER, PRODUCT, SIGN, SUM
from interp.model.model import Model
from interp.model.scalars import constant_value


class Emitter(Aligner):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.absence = Absence(model)

    def array(self, expr: Expr, axes: Axes) -> str:
        """The value with exactly these axes. Absent entries are NaN."""
        code = self._aligned(self._number(expr), axes)
        return code.text if set(axes) <= expr.free else f"jnp.broadcast_to({code.text}, {self.shape(axes)})"

    def condition(self, expr: Expr, axes: Axes) -> str:
        """True or false, in a shape that broadcasts to these axes."""
        return self._aligned(self._condition(expr), axes).text

    def distribution(self, law: ex.Law, axes: Axes) -> str:
        """The NumPyro distribution of an array with these axes, of which the law spans the last."""
        batch = axes[: len(axes) - len(law.over)]
        code = self.law(law, axes)
        return code if set(batch) <= law.free else f"{code}.expand({self.shape(batch)})"

    def law(self, law: ex.Law, axes: Axes, observed: str = "") -> str:
        """A distribution that broadcasts to these axes. One that spans an axis passes over the gaps in `observed`."""
        family = law.family
        frames = {"cov": (*axes, law.partner or ""), "eta": axes[:-2]}
        given = {role: self._aligned(self._filled(x), frames.get(role, axes)).text for role, x in law.arguments.items()}
        given["observed"] = observed and f", observed={observed}"
        if law.over:
            spanned = self._indices[law.over[0]]
            if "{size}" in family.code:
                given["size"] = self._argument(layout.size(spanned))
            elif "{times}" in family.code:
                given["times"] = self._argument(layout.label_values(spanned, law.span, increasing=True))
            elif "alpha" in given and spanned.letter not in law.free:
                each = ex.apply("*", law.arguments["alpha"], ex.Ones(law.over))
                given["alpha"] = self._aligned(self._filled(each), axes).text
        code = family.code.format(**given)
        own = {parameter.name for parameter in family.parameters}
        if bounds := [
            f"{key}={given[r]}" for r, key in (("lower", "low"), ("upper", "high")) if r in given.keys() - own
        ]:
            code = f"Truncated({code}, {', '.join(bounds)})"
        if "offset" in given:
            code = f"shifted({code}, {given['offset']}, {-1.0 if law.mirrored else 1.0})"
        return code

    def _filled(self, expr: Expr) -> Code:
        """A number that is safe to combine with unknowns. A NaN that their arithmetic makes stays, to be reported."""
        code = self._number(expr)
        if self.model.is_known(expr) and self.absence.absent(expr) != FALSE:
            return Code(f"filled({code.text})", code.axes)
        return code

    def _number(self, expr: Expr) -> Code:
        if isinstance(expr, ex.Deferred):
            expr = ex.Constant(expr.compute())
        value = constant_value(expr, self.model.constants)
        # Python's own arithmetic would raise an exception where JAX's gives inf or NaN.
        if value is not None and (isinstance(expr, ex.Constant) or ex.is_condition(expr) or not math.isfinite(value)):
            text = "jnp.pi" if value == math.pi else re.sub("inf|nan", r"jnp.\g<0>", repr(float(value)))
            return Code(text, (), SIGN if text.startswith("-") else ATOM)
        code = self._emitted(expr)
        check_code(code.text, expr)
        if ex.is_condition(expr):
            return self._unless_undefined(expr, Code(f"1.0 * {code.within(ATOM)}", code.axes, PRODUCT), expr)
        if isinstance(expr, ex.Reduce):
            code = self._nan_where(self.absence.unanswered_where(expr), code)
        if not self.model.is_known(expr) and (empty := self.absence.empty(expr)) != FALSE:
            return Code(f"filled_where({self.condition(empty, code.axes)}, {code.text})", code.axes)
        if ex.applies(expr, "if"):
            return self._unless_undefined(expr, code, expr.operands[0])
        if ex.applies(expr, "^") and not constant_value(expr.operands[1], self.model.constants):
            # NaN^0 and 1^NaN are 1.
            return self._unless_undefined(expr, code, ex.apply("==", *expr.operands))
        return code

    def _unless_undefined(self, expr: Expr, code: Code, test: Expr) -> Code:
        """Comparisons forget NaN, so it is put back."""
        find = self.absence.undefined if self.model.is_known(expr) else self.absence.unanswered
        return self._nan_where(find(test), code)

    def _nan_where(self, undefined: Expr, code: Code) -> Code:
        if undefined == FALSE:
            return code
        return Code(f"jnp.where({self.condition(undefined, code.axes)}, jnp.nan, {code.text})", code.axes)

    def _condition(self, expr: Expr) -> Code:
        if (value := constant_value(expr, self.model.constants)) is not None:
            return Code(repr(bool(value)))
        code = self._emitted(expr if ex.is_condition(expr) else ex.apply("!=", expr, ex.ZERO))
        check_code(code.text, expr)
        return code

    def _emitted(self, expr: Expr) -> Code:
        match expr:
            case ex.Leaf() if self._block in expr.free:
                with self._in_blocks_of(None):
                    code = self._emitted(expr)
                return self._one_block(code)
            case ex.Along():
                return self._along(expr)
            case ex.Leaf() if expr.through:
                return self._through_groups(expr)
            case ex.Ref():
                return self._reference(expr)
            case ex.Apply():
                return self._application(expr)
            case ex.Reduce() if terms := matrix_products(self.model, expr):
                return self._products(terms, self._frame(expr.free, []))
            case ex.Reduce():
                return self._reduction_in_blocks(expr)
            case ex.Present():
                found = self._condition(negation(self.absence.absent(expr.operands[0])))
                frame = self._frame(expr.free, [found])
                if len(found.axes) == len(frame) and found.text not in ("True", "False"):
                    return self._aligned(found, frame)
                return Code(f"jnp.broadcast_to({self._aligned(found, frame).text}, {self.shape(frame)})", frame)
            case ex.IsNaN():
                value = self._number(expr.operands[0])
                return Code(f"jnp.isnan({value.text})", value.axes)
            case ex.Density(operands=(x, ex.Law() as law)):
                frame = self._frame(expr.free, [])
                at = self._aligned(self._filled(x), frame).text
                density = Code(f"jnp.exp({self.law(law, frame)}.log_prob({at}))", frame)
                return self._unless_undefined(expr, density, law.with_arguments(value=x))
            case ex.SameLabel(pair=(first, second)):
                return Code(self._argument(layout.same_label(self._indices[first], self._indices[second])), expr.pair)
            case ex.HasGroup():
                return Code(self._argument(layout.has_group(self._indices[expr.group])), expr.letters)
            case ex.InGroup():
                group = self._indices[expr.letters[0]]
                own, size = self._argument(layout.group_of(group)), self._argument(layout.size(group))
                return Code(f"{own} == jnp.arange({size})[:, None]", expr.letters, COMPARISON)
        assert isinstance(expr, ex.OverIndices)
        index, axes = self._indices[expr.letters[-1]], expr.letters[-1:]
        if isinstance(expr, ex.LabelIs):
            return Code(self._argument(layout.label_is(expr.pick, index)), axes)
        if isinstance(expr, ex.LabelValue):
            return Code(self._argument(layout.label_values(index, expr.span)), axes)
        return Code(f"jnp.ones({self._argument(layout.size(index))})", axes)

    def _through_groups(self, leaf: ex.Leaf) -> Code:
        code = self._emitted(dataclasses.replace(leaf, through=()))
        for group, member in leaf.through:
            own = self._argument(layout.group_of(self._indices[group]))
            code = code.indexed(code.axes.index(group), own, (member,))
        return self._aligned(code, self._frame(leaf.free, [code]))

    def _reference(self, ref: ex.Ref) -> Code:
        variable = self.model.variables[ref.variable]
        at = dict(zip(variable.letters, ref.at, strict=True))
        code = Code(self.identifier(ref.variable), self.model.axes(variable))
        for axis, letter in reversed(list(enumerate(code.axes))):
            own, wanted = self._indices[letter], at[letter]
            if isinstance(wanted, ex.Pick):
                code = code.indexed(axis, self._argument(layout.position(wanted, own)), ())
            elif self._indices[wanted].extent != own.extent:
                found = layout.positions(self._indices[wanted], own, ref.variable, ref.span)
                code = code.indexed(axis, self._argument(found), (wanted,))
            else:
                code = Code(code.text, (*code.axes[:axis], wanted, *code.axes[axis + 1 :]))
        return self._aligned(code, self._frame(ref.free, [code])) if len(code.axes) > 1 else code

    def _application(self, expr: ex.Apply) -> Code:
        function = expr.function
        number = self._number if self.model.is_known(expr) else self._filled
        if (root := self._root_of_square(expr)) is not None:
            return number(root)
        operands = expr.operands
        if function.name == "if":
            test, then, otherwise = operands
            operands = test, self._guarded(then, test), self._guarded(otherwise, negation(test))
        codes = [(self._condition if i in function.conditions else number)(x) for i, x in enumerate(operands)]
        if function.name == "^" and re.fullmatch(r"\d{1,2}\.0", codes[1].text):
            codes[1] = Code(codes[1].text[:-2])
        frame = self._frame(expr.free, codes)
        codes = [self._aligned(code, frame) for code in codes]
        if function.precedence is None:
            return Code(function.code.format(*(code.text for code in codes)), frame)
        left = function.precedence + (function.precedence in (POWER, COMPARISON))
        right = SIGN if function.precedence == POWER else function.precedence + 1
        texts = [code.within(right if place else left) for place, code in enumerate(codes)]
        return Code(function.code.format(*texts), frame, function.precedence)

    def _guarded(self, expr: Expr, used: Expr) -> Expr:
        """The same value where it is used. Elsewhere the data count as 1: an unused 0/0 would spoil the gradient."""
        known = self.model.is_known

        def guard(part: Expr) -> Expr:
            if known(part):
                return (
                    part if constant_value(part, self.model.constants) is not None else ex.apply("if", used, part, ONE)
                )
            is_arithmetic = isinstance(part, ex.Apply) and not ex.is_condition(part)
            return dataclasses.replace(part, operands=tuple(map(guard, part.operands))) if is_arithmetic else part

        return guard(expr) if can_fail(expr) and used != TRUE and known(used) and not known(expr) else expr

    def _root_of_square(self, expr: ex.Apply) -> Expr | None:
        """`sigma` for `sqrt(sigma^2)`, where it cannot be negative."""
        square = expr.operands[0]
        if ex.applies(expr, "sqrt") and square == ONE:
            return ONE
        if not (ex.applies(expr, "sqrt") and ex.applies(square, "^") and square.operands[1] == ex.Constant(2)):
            return None
        root = square.operands[0]
        law = self.model.latents.get(root.variable) if isinstance(root, ex.Ref) else None
        least = law.family.support[0] if law else constant_value(root, self.model.constants)
        return root if least is not None and least >= 0 else ex.apply("abs", root)

    def _along(self, expr: ex.Along) -> Code:
        value, *setting = expr.operands
        with self._in_blocks_of(None):
            code = self._number(value)
        frame = (*(letter for letter in code.axes if letter not in expr.over), *expr.over)
        arguments = [self._aligned(code, frame).text]
        if setting:
            times = layout.label_values(self._indices[expr.over[0]], expr.span, increasing=True)
            arguments += [self._argument(times), f"{constant_value(setting[0], self.model.constants):.15g}"]
        return self._one_block(Code(f"{expr.transform.name}({', '.join(arguments)})", frame))

    def _products(self, terms: list[tuple[int, Expr]], frame: Axes) -> Code:
        parts = []
        for sign, term in terms:
            a, b = map(self._filled, term.operands)
            subscripts = f"{''.join(a.axes)},{''.join(b.axes)}->{''.join(frame)}"
            parts.append(f'{"+" if sign > 0 else "-"} jnp.einsum("{subscripts}", {a.text}, {b.text})')
        text = " ".join(parts).removeprefix("+ ")
        return Code(text, frame, ATOM if len(terms) == 1 and terms[0][0] > 0 else SUM)

    def _reduction_in_blocks(self, expr: ex.Reduce) -> Code:
        """A sum over cells for each pair of models is done a few models at a time, so as never to hold all three."""
        if self._block in expr.over:
            with self._in_blocks_of(None):
                return self._reduction_in_blocks(expr)
        letters = expr.free | set(expr.over)
        leaves = [x for x in expr.walk() if isinstance(x, ex.Leaf)]
        is_outer = len(expr.free) > 1 and not any(letters <= x.free for x in leaves)
        if self._block or not is_outer or not self.model.is_known(expr):
            return self._reduction(expr)
        # The pair's indices are those that the fewest operands have.
        letter = min(
            self._indices.axes(self._indices.ordered(expr.free)), key=lambda a: sum(a in x.free for x in leaves)
        )
        if not self._can_be_cut(expr, letter):
            return self._reduction(expr)
        with self._in_blocks_of(letter):
            code = self._reduction(expr)
        others = self._indices.axes(self._indices.ordered(expr.mentions | letters))
        sizes = self.shape((letter, *(each for each in others if each != letter)))
        function = f"lambda {self.identifier(slice, 'block')}: {code.text}"
        return Code(f"in_blocks({function}, {sizes}, axis={code.axes.index(letter)})", code.axes)

    def _can_be_cut(self, expr: ex.Reduce, letter: str) -> bool:
        """Not where runs are matched with their models, since that goes by positions on the whole axis."""
        if not (parent := self._indices.parent(letter)):
            return letter not in map(self._indices.parent, expr.mentions)
        return not any(
            {parent, letter} & {*getattr(part, "over", ())}
            or (isinstance(part, ex.Leaf) and (part.through or (parent in part.free and letter not in part.free)))
            for part in expr.walk()
        )

    def _reduction(self, expr: ex.Reduce) -> Code:
        value, where, weights, *further = expr.operands
        number = self._number if self.model.is_known(expr) else self._filled
        codes = [number(self._guarded(value, where)), self._condition(where), number(weights), *map(number, further)]
        frame = self._frame(expr.free | set(expr.over), codes)
        # To reduce over members alone, the runs are laid out model by model.
        ragged = [x for x in expr.over if self._indices.parent(x) and self._indices.parent(x) not in expr.over]
        frame = tuple(each for x in frame for each in ((self._indices.parent(x) or "", x) if x in ragged else (x,)))
        values, counted, weighted, *rest = (self._aligned(code, frame) for code in codes)
        conditions = [counted] * (where != TRUE)
        for member in ragged:
            runs = self._argument(layout.runs_by_parent(self._indices[member]))
            conditions.append(
                self._aligned(Code(f"{runs} >= 0", (self._indices.parent(member) or "", member), 0), frame)
            )

        places = tuple(place - len(frame) for place, letter in enumerate(frame) if letter in expr.over)
        arguments = [values.text, *(code.text for code in rest), f"axis={places if len(places) > 1 else places[0]}"]
        if conditions:
            arguments.append("where=" + " & ".join(code.within(AND * (len(conditions) > 1)) for code in conditions))
        if weights != ONE:
            arguments.append(f"weights={weighted.text}")
        needs_slope = expr.reduction.name in ("min", "max") and not self.model.is_known(expr)
        is_plain = expr.reduction.plain and not conditions and weights == ONE and not needs_slope
        function = expr.reduction.plain if is_plain else expr.reduction.helper
        return Code(f"{function}({', '.join(arguments)})", tuple(x for x in frame if x not in expr.over))
