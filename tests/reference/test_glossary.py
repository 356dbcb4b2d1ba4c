"""The glossary has each term that a chapter sets in bold, links to that place, and has no other."""

import re

from unrolled.notebooks.outline import read_book, term_anchor

# Bold for emphasis, or the name of a button. So is anything that ends like a sentence.
NOT_TERMS = {
    *("For the target", "For any other word", "Test"),
    *("must vanish", "may explode"),
}


def stem(term):
    """The same for "bias" and "Biases", and for "vanish" and "vanishes"."""
    return term.lower().replace("$", "").rstrip("es")


def bold_terms(book):
    return {
        (stem(term), section.link)
        for page in book
        if page.number
        for term, section in page.bold
        if term not in NOT_TERMS and not term.endswith((".", ":", "?", "”", '"'))
    }


def glossary(repository):
    """The stems of each entry's headwords, and the sections that hold the terms it links to."""
    text = (repository / "book/glossary.md").read_text(encoding="utf-8")
    sections = {
        f"{page.name}.md#{term_anchor(term)}": section.link
        for page in read_book()
        for term, section in reversed(page.bold)
    }
    return [
        (
            {stem(word) for word in head.split(", ")},
            [sections[link] for link in re.findall(r"\]\((.+?)\)", body)],
        )
        for head, body in re.findall(r"^(.+)\n: (.+(?:\n  .+)*)", text, re.MULTILINE)
    ]


def test_every_bold_term_has_an_entry_that_links_to_it(repository):
    entered = {(s, link) for stems, links in glossary(repository) for s in stems for link in links}
    assert sorted(bold_terms(read_book()) - entered) == []


def test_every_entry_links_only_to_where_its_term_is_bold(repository):
    bold, entries = bold_terms(read_book()), glossary(repository)
    assert entries
    for stems, links in entries:
        assert links, stems
        assert [link for link in links if not any((s, link) in bold for s in stems)] == [], stems
