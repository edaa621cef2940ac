"""A graph in Graphviz's language, for Graphviz to lay out."""

from __future__ import annotations

import graphviz

from interp.render.diagram import style
from interp.render.diagram.graph import Graph, Node, Plate
from interp.render.diagram.options import DrawOptions
from interp.render.diagram.order import with_one_cut
from interp.render.diagram.style import Look
from interp.render.equations.legible import one_line
from interp.render.equations.linear import graphviz_markup, graphviz_text


def dot(graph: Graph, options: DrawOptions) -> str:
    """Clusters cannot cross, so a crossed plate is in pieces."""
    plates = graph.plates
    while (cut := with_one_cut(plates)) is not plates:
        plates = cut
    font = {"fontname": "Times", "fontsize": str(style.LARGE_TYPE + 2)}
    size = {"size": f"{options.room / 72:.2f},100"} if options.width else {}
    whole = graphviz.Digraph(
        comment=one_line(graph.title),
        graph_attr={**font, **size, "labelloc": "b", "labeljust": "r", "ranksep": "0.5", "newrank": "true"},
        node_attr={**font, "width": "0.45", "height": "0.45", "margin": "0.06,0.04"},
        edge_attr={"arrowsize": "0.6", "penwidth": str(style.LINE)},
    )
    _fill(whole, graph.nodes, list(enumerate(plates)))
    whole.edges((graph.nodes[a].identifier, graph.nodes[b].identifier) for a, b in graph.edges)
    if graph.legend:
        with whole.subgraph(graph_attr={"rank": "sink"}) as legend:
            for place, (name, look) in enumerate(graph.legend.items()):
                legend.node(f"legend {place}", f"<{graphviz_text(name)}>", **_paint(look, is_tall=False))
    return str(whole.source)


def _fill(parent: graphviz.Digraph, nodes: dict[str, Node], plates: list[tuple[int, Plate]]) -> None:
    while plates:
        (number, outer), *rest = plates
        paint = {"style": "rounded", "color": f"#{style.PLATE_INK}", "penwidth": str(style.LINE)}
        cluster = graphviz.Digraph(
            f"cluster_{number}", graph_attr={"label": f"<{graphviz_markup(outer.label)}>", **paint}
        )
        inside = {name: node for name, node in nodes.items() if name in outer.members}
        _fill(cluster, inside, [each for each in rest if each[1].members <= outer.members])
        parent.subgraph(cluster)
        nodes = {name: node for name, node in nodes.items() if name not in inside}
        plates = [each for each in rest if not each[1].members <= outer.members]
    for node in nodes.values():
        parent.node(node.identifier, f"<{_caption(node)}>", **_paint(node.look, bool(node.notes)))


def _caption(node: Node) -> str:
    """A table, because after a plain line break Graphviz prints over the subscripts."""
    symbol = graphviz_markup(node.symbol)
    notes = [f'<FONT POINT-SIZE="{style.SMALL_TYPE + 1}">{graphviz_markup(note)}</FONT>' for note in node.notes]
    rows = "".join(f"<TR><TD>{line}</TD></TR>" for line in (symbol, *notes))
    return f'<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="2">{rows}</TABLE>' if notes else symbol


def _paint(look: Look, is_tall: bool) -> dict[str, str]:
    if not look.ink:
        return {"shape": "plaintext", "width": "0", "height": "0", "fontcolor": f"#{look.text_ink}"}
    styles = ["filled", *["rounded"] * (look.is_round and is_tall), *["dashed"] * bool(look.dashes)]
    return {
        "shape": "ellipse" if look.is_round and not is_tall else "box",
        "style": ",".join(styles),
        "color": f"#{look.ink}",
        "fillcolor": f"#{look.fill}",
        "penwidth": f"{look.weight:.2g}",
    }
