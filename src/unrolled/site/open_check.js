import { codeBox } from "../widgets/code_box.js";
import { widget } from "../widgets/widget.js";

function draw(tools) {
  const { key, source, output } = tools.state;
  return codeBox(tools, { key, code: { stub: source }, output });
}

export default widget(draw, { plain: true });
