// Cuts each topic into slides once its mathematics is typeset, and then presents them.
window.MathJax = {
  svg: { fontCache: "global" },
  options: { enableMenu: false },
  startup: { pageReady: () => MathJax.startup.defaultPageReady().then(() => present(paginate())) },
};

const SMALLEST_TEXT = 18;
// What a break costs, where a wholly empty slide costs 1.
const COST = { slide: 0.3, inParagraph: 0.25, besideOutput: 0.5, heldTogether: 1.5 };

const heightOf = (blocks) => blocks.reduce((sum, block) => sum + block.getBoundingClientRect().height, 0);
// A few words alone on a slide are set larger.
const isSparse = (blocks) => heightOf(blocks) < 260 && blocks.every((block) => block.matches(".point, .item, .blockquote, .options"));

function paginate() {
  const main = document.querySelector("main");
  const topics = [...main.children];
  for (const article of main.querySelectorAll("article")) [...article.children].forEach(fit);
  // All is measured before anything moves, so that the page is laid out once.
  const plans = topics.map((topic) => bestSlides(topic.querySelector("article")));
  const sparse = new Set(plans.slice(1).flat().filter(isSparse));
  const slides = topics.flatMap((topic, index) => {
    topic.querySelector("article").replaceChildren();
    return plans[index].map((blocks) => {
      const slide = topic.cloneNode(true);
      slide.querySelector("article").append(...blocks.map((block) => (block.matches(".figure") ? block.cloneNode(true) : block)));
      slide.querySelector("article").classList.toggle("sparse", sparse.has(blocks));
      return slide;
    });
  });
  slides.forEach((slide, index) => (slide.dataset.number = `${index + 1} / ${slides.length}`));
  main.replaceChildren(...slides);
  main.classList.add("ready");
  return slides;
}

// Shrinks a block that is too large for a slide, as far as it stays legible, and then divides it.
function fit(block) {
  const room = block.parentNode.clientHeight;
  if (block.matches(".figure")) {
    if (block.firstChild.style.getPropertyValue("--height") > room) block.classList.add("tall");
    else if (block.offsetHeight > room) block.firstChild.style.height = `${room - 5}px`;
    return;
  }
  const isTooWide = () => [block, ...block.querySelectorAll("pre")].some((box) => box.scrollWidth > box.clientWidth);
  const text = block.querySelector("table, pre") ?? block;
  let size = parseFloat(getComputedStyle(text).fontSize);
  while ((isTooWide() || block.offsetHeight > room) && size > SMALLEST_TEXT) text.style.fontSize = `${--size}px`;
  if (isTooWide()) block.classList.add("wrapped");
  const rest = block.offsetHeight > room && secondHalf(block);
  if (rest) {
    block.after(rest);
    for (const half of [block, rest]) {
      half.querySelector("table, pre").style.fontSize = "";
      fit(half);
    }
  }
}

// Takes half of a table's rows or of a listing's lines into a copy of the block.
function secondHalf(block) {
  const copy = block.cloneNode(true);
  const rows = (box) => [...box.querySelectorAll("tbody > tr")];
  const lines = block.querySelector("pre")?.textContent.split("\n") ?? [];
  const half = Math.ceil((rows(block).length || lines.length) / 2);
  if (rows(block).length > 1) {
    [...rows(block).slice(half), ...rows(copy).slice(0, half)].forEach((row) => row.remove());
  } else if (lines.length > 1) {
    block.querySelector("pre").textContent = lines.slice(0, half).join("\n");
    copy.querySelector("pre").textContent = lines.slice(half).join("\n");
  } else return null;
  return copy;
}

function breakCost(before, after) {
  if (!before) return 0;
  if (before.dataset.holdsTo === "next" || after.dataset.holdsTo === "previous") return COST.heldTogether;
  if (before.matches(".figure, .table, .printed")) return COST.besideOutput;
  return after.matches(".follows") ? COST.inParagraph : 0;
}

// The figure that a block discusses: the one just above its paragraph.
function figureOf(block) {
  let first = block;
  while (first.matches(".follows") && first.previousElementSibling) first = first.previousElementSibling;
  let above = first.previousElementSibling;
  if (above?.matches(".printed")) above = above.previousElementSibling;
  return first.matches(".point") && above?.matches(".figure") ? above : null;
}

// The blocks of each slide: as evenly filled as can be, with the breaks where they hurt least.
function bestSlides(article) {
  const blocks = [...article.children];
  const room = article.clientHeight;
  const best = [{ cost: 0, slides: [] }];
  for (let end = 1; end <= blocks.length; end++) {
    for (let start = end - 1; start >= 0; start--) {
      let run = blocks.slice(start, end);
      if (heightOf(run) > room && run.length > 1) break;
      let cost = best[start].cost + COST.slide + breakCost(blocks[start - 1], blocks[start]);
      // A figure stays in view for as long as it is being discussed.
      const figure = figureOf(run[0]);
      if (figure && heightOf([figure, ...run]) <= room) run = [figure, ...run];
      else if (figure) cost += COST.heldTogether;
      cost += (1 - heightOf(run) / room) ** 2;
      if (!best[end] || cost < best[end].cost) best[end] = { cost, slides: [...best[start].slides, run] };
    }
  }
  return best.at(-1).slides;
}

function present(slides) {
  const main = document.querySelector("main");
  let current = 0;
  function show(index) {
    slides[current].classList.remove("current");
    current = Math.max(0, Math.min(slides.length - 1, index));
    slides[current].classList.add("current");
    slides[current].scrollIntoView({ block: "nearest" });
    history.replaceState(null, "", `#${current + 1}`);
  }
  const showAddressed = () => show((parseInt(location.hash.slice(1)) || 1) - 1);
  const scale = () => main.style.setProperty("--scale", Math.min(innerWidth / 1280, innerHeight / 720));
  const steps = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, " ": 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1, Home: -Infinity, End: Infinity };

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    if (key === "f") document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();
    else if (key === "o") main.classList.toggle("overview");
    else if (!(event.key in steps)) return;
    event.preventDefault();
    show(current + (steps[event.key] ?? 0));
  });
  main.addEventListener("click", (event) => {
    const slide = event.target.closest("section");
    if (!slide || event.target.closest("a") || !getSelection().isCollapsed) return;
    if (main.classList.contains("overview")) {
      main.classList.remove("overview");
      show(slides.indexOf(slide));
    } else show(current + (event.clientX < innerWidth / 4 ? -1 : 1));
  });
  addEventListener("hashchange", showAddressed);
  addEventListener("resize", scale);
  scale();
  showAddressed();
}
