import { h } from "./dom.js";

/** A list of the nodes that typeset.py makes. */
export function typeset(nodes) {
  return nodes.map((node) =>
    typeof node === "string" ? node : h(node[0], node[1], typeset(node.slice(2))),
  );
}
