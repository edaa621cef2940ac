"""Sums that are matrix products, which need never hold every term at once."""

from interp.model.expressions import ONE, TRUE, Expr, Reduce, applies, signed_terms
from interp.model.model import Model


def matrix_products(model: Model, expr: Reduce) -> list[tuple[int, Expr]]:
    """The signed terms of `sum(z_m*A_mt + ..., m)`, if each multiplies unknowns by a larger known array."""
    value, where, weights, *_ = expr.operands
    if expr.reduction.name != "sum" or where != TRUE or weights != ONE or any(map(model.indices.parent, value.free)):
        return []

    def is_product(term: Expr) -> bool:
        if not applies(term, "*") or term.free != value.free:
            return False
        unknown, known = sorted(term.operands, key=model.is_known)
        return model.is_known(known) and not model.is_known(unknown) and set(expr.over) <= unknown.free < known.free

    terms = signed_terms(value)
    return terms if all(is_product(term) for _, term in terms) else []
