"""The page's Python, through a formula box and by the keyboard."""

from selenium.webdriver.common.keys import Keys

from unrolled.exercises import Derive, every


def test_a_formula_gets_its_verdict(base, visit, find):
    exercise = next(it for it in every("outer_product_gradient") if isinstance(it, Derive))
    right = next(iter(exercise.worked.values()))
    visit(f"{base}/book/02-outer-product-gradient.html")
    box = f"[data-exercise='{exercise.label}']"
    for text, verdict in [(f"-({right})", "wrong"), (right, "right")]:
        entry = find(f"{box} [data-box] textarea")
        entry.send_keys(Keys.CONTROL, "a")
        entry.send_keys(text, Keys.ENTER)
        said = find(f"{box} [data-box][data-verdict], {box} .ur-verdict[role=alert]")
        assert said.get_dom_attribute("data-verdict") == verdict, said.text
