"""Every equation is shown, every display is an equation, and the two lists of them are right."""

import re
from html import unescape
from importlib import import_module

import pytest
from myst_parser.mdit_to_docutils.base import default_slugify

from unrolled._folders import modules
from unrolled.checks import Equation, Forward, unchecked
from unrolled.notebooks.outline import REPOSITORY, read_book, read_page
from unrolled.reference.formulas import formula_sheet, results
from unrolled.reference.ledger import counts, entries, ledger, method_and_sizes, not_proved
from unrolled.reference.markdown import Markdown

BOOK = read_book()
LOOKUP = "unrolled.chapters.embedding_lookup.equations"
PAGE = """# A page

```{code-cell} ipython3
:tags: [remove-cell]

from unrolled.chapters.embedding_lookup import equations as eq
eq.sentence
```

## First: `code`

Some **bold
words**, and `2**3 + 4**5`.

```{code-cell} ipython3
# eq.sentence
print(eq.sentence.mark)
beside(figure(), eq.picks_a_row)
```

```{solution-start} ex-one
```

```{code-cell} ipython3
eq.one_hot
```
"""


def test_every_equation_is_shown_on_some_page():
    named = {
        (module, name)
        for module in modules("*equations.py")
        for name, value in vars(import_module(module)).items()
        if isinstance(value, Equation)
    }
    assert named
    assert sorted(named - {(it.place.module, it.place.name) for it in entries(BOOK)}) == []


@pytest.mark.parametrize("name", [page.name for page in BOOK if page.number])
def test_a_chapter_displays_no_maths_of_its_own(name):
    text = (REPOSITORY / "book" / f"{name}.md").read_text(encoding="utf-8")
    raw = r"\$\$|[`:]{3}\{math\}|^\\\[|\\begin\{(?:equation|align|gather|multline|eqnarray)"
    assert re.findall(raw, text, re.MULTILINE) == []


def test_the_ledger_has_what_the_built_chapters_show(site):
    shown = entries(BOOK)
    for page in (page for page in BOOK if page.number):
        html = (site / "book" / f"{page.name}.html").read_text(encoding="utf-8")
        titles = re.findall(r'<div [^>]*class="ur-equation [^>]*data-title="(.*?)"', html)
        assert {unescape(it) for it in titles} <= {entry.equation.title for entry in shown}
        assert len(titles) == len(page.equations), page.name


def test_each_mark_leads_to_the_row_with_its_equations_number(site):
    text = (site / "book/ledger.html").read_text(encoding="utf-8")
    rows = dict(re.findall(r'<tr [^>]*id="(row-[^"]+)">(.*?)</tr>', text, re.DOTALL))
    assert len(rows) == len(entries(BOOK))
    foot = r'"ur-mark"><a href="ledger.html#([^"]+)".*?"number" href="([^"]+)"[^>]*>([^<]+)'
    for page in BOOK:
        html = (site / "book" / f"{page.name}.html").read_text(encoding="utf-8")
        marks = re.findall(foot, html)
        assert len(marks) == len(page.equations), page.name
        for row, anchor, number in marks:
            assert f">{number}<" in rows[row]
            assert f'href="{page.name}.html{anchor}"' in rows[row]


def test_a_section_has_the_anchor_that_the_site_gives_it():
    for page in BOOK:
        for heading, link in page.sections[1:]:
            assert re.fullmatch(rf"{page.name}\.md#{default_slugify(heading)}(-1)?", link)


def test_an_output_links_to_sources_or_to_notebooks_as_its_folder_has(monkeypatch, tmp_path):
    output = Markdown("[a](07-bptt.md#b) [c](index.md) [d](https://a.example/e.md)")
    monkeypatch.chdir(REPOSITORY / "book")
    assert output._repr_markdown_() == output.text
    monkeypatch.chdir(tmp_path)
    wanted = "[a](07-bptt.ipynb#b) [c](index.ipynb) [d](https://a.example/e.md)"
    assert output._repr_markdown_() == wanted


def test_reading_a_page(monkeypatch, tmp_path):
    (tmp_path / "42-page.md").write_text(PAGE, encoding="utf-8")
    page = read_page(tmp_path / "42-page.md")
    section = ("First: `code`", "42-page.md#first-code")
    assert page.title == "42. A page"
    assert page.bold == [("bold words", section)]
    assert page.equations == [
        (LOOKUP, "picks_a_row", section, False),
        (LOOKUP, "one_hot", section, True),
    ]

    shown = entries([page])
    row = "| (42.2) | [A one-hot row](42-page.md#eq-one-hot) | definition |  |"
    assert row in ledger(shown).text
    assert "| all | 2 |" in counts(shown).text
    monkeypatch.delattr(f"{LOOKUP}.KEY")  # no key results have been chosen
    assert "x E &= E_{k,:}" in formula_sheet(shown).text
    monkeypatch.setattr(f"{LOOKUP}.KEY", "picks_a_row:2", raising=False)
    assert "(x E)_j" not in formula_sheet(shown).text
    monkeypatch.setattr(f"{LOOKUP}.KEY", "sentence")
    with pytest.raises(ValueError, match="equation sentence"):
        formula_sheet(shown)

    assert "Not checked at all: none" in not_proved(shown).text
    claim = unchecked("A limit", "a = b", why="it is a limit")
    confessed = not_proved([shown[0]._replace(equation=claim)]).text
    assert "(42.1) [A limit](42-page.md#eq-picks-a-row): it is a limit" in confessed


def test_the_ends_of_a_chain_keep_its_inequality_and_its_condition():
    forward = Forward(inputs={"x": "3"}, indices={"i": "1..3"})
    steps = "x_i x_i = x_i^2 \\quad \\text{for } i < 3\n  \\le x_i^2 + 1\n  = 1 + x_i^2"
    equation = forward.derive("A bound", steps)
    assert results(equation) == [r"x_i x_i &\le 1 + x_i^2 \quad \text{for } i < 3"]
    assert method_and_sizes(equation) == (
        "tried at 100 random points, not proved",
        "size 3, i = 1..3",
    )


def test_the_ends_of_a_chain_keep_the_size_of_their_brackets():
    equation = Forward(inputs={"x": "1"}).derive("", r"\left( x \right) x = x^2 = \Big( x \Big)^2")
    assert results(equation) == [r"\left( x \right) x &= \Big( x \Big)^2"]


def test_without_the_sources_the_error_says_what_to_do(tmp_path):
    with pytest.raises(FileNotFoundError, match="copy of the book's repository"):
        read_book(tmp_path)
