// Marks each equation or table that is wider than the screen.
const boxes = document.querySelectorAll("article :is(div.math, p:has(.math), .output-table, .table-wrapper)");
const mark = (box) => box.classList.toggle("scrolls", box.scrollWidth > box.clientWidth + 2);

// A box changes size when the phone turns, or when its fold opens.
const resizing = new ResizeObserver((changes) => requestAnimationFrame(() => changes.forEach(({ target }) => mark(target))));
boxes.forEach((box) => resizing.observe(box));
addEventListener("load", () => window.MathJax?.startup?.promise.then(() => boxes.forEach(mark)));
