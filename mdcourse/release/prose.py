"""A lesson's Markdown, for a reader who has no notebook."""

import re

# Words that mark a sentence as an instruction for the notebook.
NOTEBOOK_ONLY = re.compile(
    r"^Slide\b|(?i:\bsliders?\b|shift\+enter|double-click|\badd a cell\b)"
    r"|(?i:\brun (this|that|the next|the next \w+) cells?\b)"
    r"|(File|Run|Kernel) ▸|\brun it again\b|On Binder\b|begins with a cell like it"
)
NOTEBOOK_ONLY_PASSAGE = re.compile(
    r"(?m:^> \*\*Keep your work\.\*\*.*(\n>.*)*)|(?s:<!-- notebook only -->.*?(<!-- end -->|\Z))"
    r"|(?ms:^## [\d. ]*Keeping your work.*?(?=^## |\Z))"
)
# "Move the slider: the bias grows" still says something without its first clause.
SLIDER_CLAUSE = re.compile(r"^[^:$]*\bslider: (.)")
LINE = re.compile(r"(\s*(?:[-*>]\s+|\d+\.\s+)*)(.*)")
FENCED = re.compile(r"(```.*?```)", re.DOTALL)
SENTENCE_END = re.compile(r"(?<!\b[A-Z])[.?!][*\")]*\s+(?=[^a-z])")


def sentences(paragraph: str) -> list[str]:
    """Each is valid Markdown by itself: none ends inside a formula, an emphasis, a quotation or brackets."""
    found, start = [], 0
    for end in SENTENCE_END.finditer(paragraph):
        if _is_balanced(paragraph[start : end.end()]):
            found.append(paragraph[start : end.end()].strip())
            start = end.end()
    return [*found, paragraph[start:]]


def _is_balanced(text: str) -> bool:
    words = re.sub(r"`[^`]*`|\\\$|\$[^$]*\$", "", text)
    marks = [words.count("**"), *map(words.replace("**", "").count, '*$`"')]
    return not any(count % 2 for count in marks) and all(
        words.count(opening) <= words.count(closing) for opening, closing in ("()", "[]")
    )


def without_sentences(markdown: str, unwanted: re.Pattern[str]) -> str:
    """A list item that loses all its sentences goes too. Code, tables and headings are left whole."""

    def kept_of(line: re.Match[str]) -> str:
        marker, text = line.groups()
        if text.startswith(("|", "#", "<", "$$")):
            return line[0]
        said = [SLIDER_CLAUSE.sub(lambda clause: clause[1].upper(), each) for each in sentences(text)]
        kept = [sentence for sentence in said if not unwanted.search(sentence)]
        return marker + " ".join(kept) if kept else ""

    pieces = FENCED.split(markdown)
    pieces[::2] = [LINE.sub(kept_of, piece) for piece in pieces[::2]]
    return "".join(pieces)


def without_notebook_instructions(markdown: str) -> str:
    return without_sentences(NOTEBOOK_ONLY_PASSAGE.sub("", markdown), NOTEBOOK_ONLY)
