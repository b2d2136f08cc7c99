// Two ways in which JupyterLab would lose a student's work.
(() => {
  const isWritten = (cell) => cell?.model.type === "markdown" && cell.model.getMetadata("nbgrader")?.solution;
  const isBlank = (cell) => ["", "YOUR ANSWER HERE"].includes(cell.model.sharedModel.getSource().trim());
  const isTyping = (event) => /^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey;

  // A double click makes JupyterLab show a Markdown cell's editor, but not focus it. What is typed next then
  // acts as shortcuts, which delete cells and change their type. In a written answer, this puts it in the editor.
  function typeIntoAnswers(app) {
    // Opens the written answer in which `event` took place, if `isWanted`. Returns whether it did.
    function edit(event, isWanted) {
      const notebook = app.shell.currentWidget?.content;
      const cell = notebook?.activeCell;
      if (!isWritten(cell) || !cell.node.contains(event.target)) return false;
      if (notebook.mode === "edit" || !isWanted(cell)) return false;
      const end = cell.editor.getPositionAt(cell.model.sharedModel.getSource().length);
      cell.editor.setSelection({ start: isBlank(cell) ? { line: 0, column: 0 } : end, end });
      notebook.mode = "edit";
      cell.editor.focus();
      return true;
    }

    // The prompt and the toolbar are for moving and selecting the cell.
    const isOnText = (event) => event.target.closest(".jp-RenderedMarkdown, .jp-InputArea-editor");
    document.addEventListener("click", (event) => edit(event, (cell) => isBlank(cell) && isOnText(event)));
    document.addEventListener("dblclick", (event) => edit(event, () => true), true);
    // Ahead of JupyterLab's shortcuts. The browser then gives the character to the editor.
    window.addEventListener("keydown", (event) => edit(event, () => isTyping(event)) && event.stopPropagation(), true);
  }

  // Download gives the file as it was last saved, from the File menu and from the file browser alike.
  function saveBeforeDownload(app) {
    const contents = app.serviceManager.contents;
    const addressOf = contents.getDownloadUrl.bind(contents);
    contents.getDownloadUrl = async (path) => {
      const open = [...app.shell.widgets("main")].find(({ context }) => context?.path === path)?.context;
      // If it cannot be saved, JupyterLab says so, and the older file is better than none.
      if (path.endsWith(".ipynb") && open?.model.dirty) await open.save().catch(() => {});
      return addressOf(path);
    };
  }

  function activate(app) {
    typeIntoAnswers(app);
    saveBeforeDownload(app);
  }

  // All that JupyterLab asks of a prebuilt extension, so there is nothing to compile.
  const plugin = { id: "mdcourse:student", autoStart: true, activate };
  (window._JUPYTERLAB ??= {}).mdcourse = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
