"""The geometry of diagrams: plates hold exactly their own nodes, and nothing is drawn over anything else."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import interp
from interp.render.diagram.graph import MANY_ARROWS

ANNOTATED = {"distributions": True, "descriptions": True, "legend": True, "mark_includes": True}


def points_along(path):
    return [a + (b - a) * step / 100 for a, b in itertools.pairwise(path) for step in range(101)]


def plates_around(layout, box):
    touched = [(plate, frame) for plate, frame in layout.plates if frame.overlaps(box)]
    assert all(frame.surrounds(box) for _, frame in touched), "a node lies across the edge of a plate"
    return sorted(plate.letter for plate, _ in touched)


def assert_tidy(spec, **options):
    layout, groups = spec.draw(**options).layout, spec._model.indices.groups
    for node, box in layout.nodes:
        own = [*node.letters, *(group for group, member in groups.items() if member in node.letters)]
        assert plates_around(layout, box) == sorted(own), node.name
    boxes = [box for _, box in (*layout.nodes, *layout.labels, *layout.samples)]
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
    assert all(layout.page.surrounds(box) for box in (*boxes, *(frame for _, frame in layout.plates)))
    for (plate, frame), (text, box) in zip(layout.plates, layout.labels, strict=False):
        assert text == plate.label and frame.surrounds(box)
    nodes = {node.name: box for node, box in layout.nodes}
    for (a, b), path in layout.arrows.items():
        assert nodes[a].grown(0.2).holds(path[0]) and nodes[b].grown(0.2).holds(path[-1])
        points = points_along(path)
        assert not any(any(map(box.holds, points)) for box in boxes if box not in (nodes[a], nodes[b])), (a, b)
    return layout


@pytest.mark.parametrize("options", [{}, ANNOTATED], ids=["plain", "annotated"])
@pytest.mark.parametrize("name", interp.specs())
def test_shipped_specs_are_tidy_with_each_plate_in_one_piece(name, options):
    layout = assert_tidy(interp.load(name), **options)
    letters = [plate.letter for plate, _ in layout.plates]
    # These cross eight or more indices, and some of their plates are drawn in pieces.
    assert len(letters) == len(set(letters)) or name in (
        "ask",
        "ask_two_signals",
        "climwip_ice_sheets",
        "climwip_greenland",
    )
    for (_, frame), (_, label) in itertools.product(layout.plates, layout.labels):
        assert frame.surrounds(label) or not frame.overlaps(label)


def test_acceptance_specs_are_tidy(shared):
    for path in sorted((shared / "acceptance" / "specs").glob("*.interp")):
        assert_tidy(interp.load(path))


def test_a_crowded_diagram_is_tidy():
    observations = (f"b{i} ~ N(0, 1); s{i} = X + b{i}; y{i} ~ N(s{i}, 1)" for i in range(55))
    layout = assert_tidy(interp.parse("\n".join(["X ~ N(0, 1)", *observations])))
    assert len(layout.arrows) > MANY_ARROWS


def test_crossed_plates_are_two_overlapping_rectangles():
    spec = interp.parse("index m = model; index t = year; a_m ~ N(0, 1); b_t ~ N(0, 1); x_mt ~ N(a_m + b_t, 1)")
    (_, one), (_, other) = assert_tidy(spec).plates
    assert one.overlaps(other) and not one.surrounds(other) and not other.surrounds(one)


def test_a_groups_plate_holds_that_of_its_members():
    frames = {plate.letter: frame for plate, frame in interp.load("genealogy").draw().layout.plates}
    assert frames["f"].surrounds(frames["m"]) and frames["m"].surrounds(frames["j"])


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    st.lists(
        st.tuples(st.sets(st.sampled_from("kmpt")), st.sets(st.integers(0, 7), max_size=2)), min_size=3, max_size=9
    )
)
def test_plates_are_right_however_they_cross(variables):
    lines = [f"index {letter} = dimension_{letter * 3}" for letter in "kmpt"]
    names = [f"x{number}_{''.join(sorted(letters))}".rstrip("_") for number, (letters, _) in enumerate(variables)]
    for number, (letters, parents) in enumerate(variables):
        terms = ["0"]
        for parent in (each for each in sorted(parents) if each < number):
            extra = ", ".join(sorted(variables[parent][0] - letters))
            terms.append(f"mean({names[parent]}, {extra})" if extra else names[parent])
        lines.append(f"{names[number]} ~ N({' + '.join(terms)}, 1)")
    assert_tidy(interp.parse("\n".join(lines)))


@pytest.mark.parametrize(("width", "centimetres"), [("one-column", 8.3), ("two-column", 17)])
def test_a_width_is_exact_and_never_enlarges(width, centimetres):
    layout = assert_tidy(interp.load("joint_constraints"), width=width)
    assert layout.page.width * layout.scale == pytest.approx(centimetres * 72 / 2.54, abs=0.01)
    assert 0.7 < layout.scale <= 1


def test_type_that_shrinks_too_far_is_reported(cli):
    ran = cli("draw", "joint_constraints", "--width", "one-column", "--distributions", "--descriptions", "-o", "a.pdf")
    assert ran.status == 0 and "the smallest type shrank to" in ran.err
