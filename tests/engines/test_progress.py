"""Export, where a browser may keep each page's storage apart."""

import base64
import json

QUESTION = ".ur-question input"


def test_an_export_holds_another_page_s_work_or_says_that_it_does_not(driver, base, visit, find):
    def export():
        button = find(".progress-files button")
        saved = driver.execute_script("return probe.saved(arguments[0])", button)
        entries = json.loads(base64.b64decode(saved))["entries"].values()
        return [entry["drafts"].get("answer") for entry in entries], find(".progress-files").text

    visit(f"{base}/book/07-bptt.html")
    find(QUESTION).send_keys("1234")
    assert "1234" in export()[0]
    visit(f"{base}/book/review.html")
    answers, said = export()
    assert ("1234" not in answers) == ("only this page’s work" in said)
    assert ("1234" not in answers) == ("Firefox keeps" in find(".ur-missed-saved").text)
