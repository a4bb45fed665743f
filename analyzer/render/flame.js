// Zoom and search for every flame graph in the document. All data is read from the SVG boxes.
"use strict";
(() => {
  const CHARACTER_WIDTH = 6.7;
  const LAST_ROW_HEIGHT = 26;
  const HINT = "Click a box to zoom in.";

  // Boxes come in depth-first order, so those below a box follow it, up to its `end`.
  function readBoxes(canvas) {
    const boxes = [];
    const path = [];
    for (const element of canvas.children) {
      const box = {
        element,
        index: boxes.length,
        x: parseFloat(element.getAttribute("x")),
        y: parseFloat(element.getAttribute("y")),
        width: parseFloat(element.getAttribute("width")),
        label: element.lastElementChild,
        name: element.lastElementChild.textContent,
        end: Infinity,
      };
      while (path.length > 0 && path.at(-1).y >= box.y) path.pop().end = box.index;
      path.push(box);
      boxes.push(box);
    }
    return boxes;
  }

  const holds = (outer, inner) => outer.index <= inner.index && inner.index < outer.end;

  function shortened(name, pixels) {
    const room = Math.floor((pixels - 6) / CHARACTER_WIDTH);
    const characters = Array.from(name);
    if (characters.length <= room) return name;
    return room < 3 ? "" : characters.slice(0, room - 1).join("") + "\u2026";
  }

  // Matches the text literally, ignoring case, or as a regular expression.
  function matcher(text) {
    let pattern = null;
    try {
      pattern = new RegExp(text);
    } catch {
      // Not a valid regular expression, such as "operator(", so match it only as text.
    }
    const lower = text.toLowerCase();
    return (name) => name.toLowerCase().includes(lower) || (pattern !== null && pattern.test(name));
  }

  class FlameGraph {
    constructor(root, canvas) {
      this.root = root;
      this.canvas = canvas;
      this.tools = root.querySelector(".tools");
      this.input = root.querySelector("input");
      this.reset = root.querySelector("button");
      this.output = root.querySelector("output");
      this.boxes = readBoxes(canvas);
      this.byElement = new Map(this.boxes.map((box) => [box.element, box]));

      canvas.addEventListener("click", (event) => this.zoom(this.boxAt(event) ?? this.zoomed));
      canvas.addEventListener("mouseover", (event) => this.tell(this.boxAt(event)));
      canvas.addEventListener("mouseleave", () => this.tell());
      this.input.addEventListener("input", () => this.search());
      this.reset.addEventListener("click", () => this.zoom(this.boxes[0]));
      window.addEventListener("resize", () => this.zoom(this.zoomed));
      document.addEventListener("keydown", (event) => {
        if (event.key === "Escape") this.zoom(this.boxes[0]);
      });
      this.zoom(this.boxes[0]);
      this.search();
    }

    boxAt(event) {
      return this.byElement.get(event.target.closest(".box"));
    }

    tell(box) {
      this.output.textContent = box ? box.element.firstElementChild.textContent : this.status;
    }

    zoom(target) {
      this.zoomed = target;
      this.reset.disabled = target.index === 0;
      const pixels = this.tools.clientWidth / 100;
      let lowest = 0;
      for (const box of this.boxes) {
        const isAbove = box !== target && holds(box, target);
        const width = isAbove ? 100 : (100 * box.width) / target.width;
        const isShown = isAbove || (holds(target, box) && width * pixels >= 0.3);
        box.element.classList.toggle("gone", !isShown);
        if (!isShown) continue;
        lowest = Math.max(lowest, box.y);
        box.element.classList.toggle("above", isAbove);
        box.element.classList.remove("narrow");
        box.element.setAttribute("x", `${isAbove ? 0 : (100 * (box.x - target.x)) / target.width}%`);
        box.element.setAttribute("width", `${width}%`);
        box.label.textContent = shortened(box.name, width * pixels);
      }
      this.root.setAttribute("height", this.canvas.y.baseVal.value + lowest + LAST_ROW_HEIGHT);
    }

    search() {
      const text = this.input.value;
      const matches = matcher(text);
      let share = 0;
      let countedUntil = 0;
      for (const box of this.boxes) {
        const isMatch = text !== "" && box.index > 0 && matches(box.name);
        box.element.classList.toggle("match", isMatch);
        if (!isMatch || box.index < countedUntil) continue;
        share += box.width;
        countedUntil = box.end;
      }
      const bound = this.canvas.hasAttribute("data-partial") ? "at least " : "";
      this.canvas.classList.toggle("searching", text !== "");
      this.status = text === "" ? HINT : `Matched: ${bound}${share.toFixed(2)}%`;
      this.tell();
    }
  }

  for (const root of document.querySelectorAll("svg.flame")) {
    const canvas = root.querySelector(".boxes");
    if (canvas !== null) new FlameGraph(root, canvas);
  }
})();
