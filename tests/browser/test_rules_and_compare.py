import shutil

from playwright.sync_api import expect


def test_from_a_rule_to_an_occasion_to_its_explanation(tab):
    tab.open("rules", run="walker")
    tab.search("Rules that predict", "boycot").first.click()
    expect(tab.rows("rules").first).to_contain_text("expect that X boycotts Y")
    tab.settle().page.get_by_test_id("stButtonGroup").get_by_text("2").click()
    reading = tab.page.locator(".reading").first
    expect(reading).to_contain_text("After Y raids A, then X vows to defend A, expect that X boycotts Y")
    labels = [node["label"] for node in tab.settle().nodes("rule") if node["group"] == "label"]
    assert labels == ["boycotts", "vows to defend", "raids"]
    expect(tab.part("drift").locator(".point")).to_have_count(6)
    expect(tab.rows("occasions").filter(has_text="✗").first).to_be_visible()

    confirmed = tab.rows("occasions").filter(has_text="✓").first
    subject, _, object_, date = confirmed.locator("td").last.inner_text().split()
    confirmed.click()
    expect(tab.page.locator("h1").first).to_have_text("Why this answer?")
    expect(reading).to_contain_text("is ranked")
    asked = tab.parameters
    assert {asked.get("subject") or asked["object"], asked["answer"]} == {subject, object_}
    assert f"({asked['time']})" == date
    expect(tab.page.get_by_text("The data records no answer")).to_have_count(0)

    tab.menu("Rules").click()  # as it was left
    expect(tab.page.get_by_role("combobox", name="Rules that predict")).to_have_value("boycotts")
    tab.open("rules", run="walker", view="Rising and falling")
    expect(tab.rows("rules").filter(has_text="After X accuses Y, expect that X closes its gates")).to_contain_text(
        "fell"
    )
    expect(tab.view("Planted and mined").rows("rules")).to_have_count(6)


def test_patterns_open_pages_begin_at_the_top_and_a_link_opens_its_rule(tab):
    rows, reading = tab.open("rules", run="baseline").rows("rules"), tab.page.locator(".reading").first
    expect(rows.first).to_contain_text("After X sends an envoy to Y, expect that X signs a treaty with Y")
    rows.last.scroll_into_view_if_needed()
    scrolled = "table => table.parentElement.scrollTop"
    assert tab.part("rules").locator("table").evaluate(scrolled) > 0
    tab.button("Next").click()
    expect(tab.page.get_by_text("16 to 30 of")).to_be_visible()
    assert tab.settle().part("rules").locator("table").evaluate(scrolled) == 0

    tab.button("Previous").click()
    expect(tab.page.get_by_text("1 to 15 of")).to_be_visible()
    more = tab.settle().rows("rules").filter(has_text="more conclusion").first
    hidden = int(more.inner_text().split()[1])
    more.click()
    expect(tab.button("All patterns")).to_be_visible()
    expect(tab.settle().rows("rules").filter(has_text="After")).to_have_count(1)
    assert rows.count() > hidden

    network = tab.open("rules", run="baseline", view="Which leads to which").page.locator(".network")
    tab.page.wait_for_function("element => element.view", arg=network.element_handle())
    middle = """({ view }) => {
        const id = (name) => view.scene.nodes.find((node) => node.label === name).id;
        const { x, y } = view.network.body.edges[`${id("sends grain to")} ${id("thanks")} fact`].edgeType.getPoint(0.5);
        return view.network.canvasToDOM({ x, y });
    }"""
    network.locator("canvas").first.click(position=network.evaluate(middle))
    expect(reading).to_contain_text("After X sends grain to Y, expect that Y thanks X")


def test_a_rule_of_many_hops_opens_as_itself(tab):
    tab.open("rules", run="static", rule=".".join(["0", *["2", "3"] * 7]))
    expect(tab.page.locator(".reading").first).to_contain_text(" M ")


def test_comparing_renaming_and_deleting(tab, library):
    shutil.copytree(library / "runs" / "baseline", library / "runs" / "spare")
    page = tab.open("compare", runs=["walker", "baseline"]).page
    expect(tab.rows("scores 1")).to_have_count(3)
    for name in ("awkward", "awkward-again"):
        tab.rows("runs").filter(has_text=f"{name}walker on").click()
        tab.settle()
    expect(page.locator(".note").first).to_contain_text("kept apart")
    expect(page.locator("tr").filter(has_text="(2 seeds)")).to_contain_text("±")
    for view in ("Forgetting", "Novelty", "Calibration", "Curves"):
        texts = tab.view(view).page.locator(".chart").all_inner_texts()
        assert texts and not any("completion" in text and "forecast" in text for text in texts)
        assert ("retrospective" in "".join(texts)) == (view == "Forgetting")

    def manage(name):
        tab.button("Rename or delete").click()
        page.get_by_role("dialog").get_by_role("combobox").fill(name)
        page.get_by_role("option", name=name).click()
        expect(tab.settle().page.get_by_label("New name")).to_have_value(name)

    manage("spare")
    page.get_by_label("New name").fill("kept for later")
    page.get_by_role("button", name="Rename", exact=True).click()
    expect(tab.rows("runs").filter(has_text="kept for later")).to_contain_text("finished")
    manage("kept for later")
    page.get_by_text("Delete its folder for good").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(tab.rows("runs").filter(has_text="kept for later")).to_have_count(0)
    assert not (library / "runs" / "kept for later").exists()
    assert (library / "runs" / "baseline").exists()
