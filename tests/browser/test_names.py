"""Names that look like markup stay text, on every screen and in what is exported."""

import csv

from playwright.sync_api import expect

MARKUP = "b, em, .katex, a[href=b], tspan[style*=bold]"


def assert_plain(tab):
    main = tab.page.get_by_test_id("stMain")
    expect(main.locator(MARKUP)).to_have_count(0)
    assert any(name in main.inner_text() for name in ("<b>x</b>", "$a$", "[a](b)"))


def test_every_screen(tab):
    tab.open("explain", run="awkward", subject="<b>x</b> 0", relation="$a$", time=29, answer="[a](b) 2")
    expect(tab.page.locator(".reading").first).to_contain_text("[a](b) 2 is ranked")
    assert tab.nodes("paths")[0]["label"] == "<b>x</b> 0"
    expect(tab.search("Subject", "</scr").first).to_have_text("</script> 3")
    tab.page.keyboard.press("Escape")
    for view in ("Paths", "Timeline", "History", "Search", "What if", "Two runs", "Snapshots"):
        assert_plain(tab.view(view))
    expect(tab.part("by snapshot").locator(".legendtext").first).to_have_text("[a](b) 2")
    tab.menu("Rules").click()
    expect(tab.rows("occasions").first).to_be_visible()
    assert_plain(tab.settle())
    assert_plain(tab.open("train", run="awkward", view="Results", by="relation"))
    expect(tab.part("breakdown").locator(".ytick").filter(has_text="<b>x</b>")).to_be_visible()
    tab.open("explain", run="awkward", subject="<b>nobody</b>", relation="$a$", time=29)
    expect(tab.page.get_by_role("alert")).to_contain_text("'<b>nobody</b>'")


def test_exports(tab, tmp_path):
    def save(button, name):
        with tab.page.expect_download() as download:
            tab.button(button).click()
        download.value.save_as(tmp_path / name)
        return tmp_path / name

    tab.open("explain", run="awkward", subject="=1+1 7", relation="<b>x</b>", time=29, answer="</script> 3")
    rows = list(csv.DictReader(save("CSV", "paths.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert any(row["path"].startswith("'=1+1") for row in rows)
    assert not any(cell.startswith("=") for row in rows for cell in row.values())

    page, exported = tab.page, save("Export", "explanation.html").as_uri()
    page.context.set_offline(True)
    page.goto("about:blank")
    tab.requests.clear()
    page.goto(exported)
    expect(page.locator("h1").first).to_have_text("=1+1 7 “<b>x</b>” whom? (step 29)")
    expect(page.locator(".reading").first).to_contain_text("</script> 3 is ranked")
    graph = page.locator(".graph")
    graph.click(position=graph.evaluate("g => g.network.canvasToDOM(g.network.getPosition('lane 1 note -1'))"))
    expect(page.locator(".reading").first).to_contain_text("this path gives")
    expect(page.locator(MARKUP)).to_have_count(0)
    assert tab.requests == [exported]
