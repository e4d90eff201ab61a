from playwright.sync_api import expect


def test_from_a_static_run_to_its_paths_choices_and_rules(tab, trained):
    page = tab.open("train", run="static").page
    agents = trained("static").config.settings["agents"]
    expect(tab.part("first phase")).to_contain_text("pretraining")
    expect(tab.part("agents").locator(".legendtext").filter(has_text="Agent")).to_have_count(agents)
    tab.rows("tasks").filter(has_text="thanks").click()
    expect(tab.part("agents")).to_contain_text("Phase 2, thanks")

    tab.button("See why it answers").click()
    expect(page.locator(".reading").first).to_contain_text("by its paths and its tail together")
    expect(page.get_by_text("It rests on the rule")).to_contain_text("Where X sends grain to Y, expect that Y thanks X")
    expect(page.get_by_text("By the tail alone")).to_be_visible()
    asked, nodes = tab.settle().parameters, tab.nodes("found")
    assert [node["title"] for node in nodes if node["group"] in ("start", "end")] == [asked["source"], asked["target"]]
    tab.click_node("found", "lane 1 label 0")
    expect(page.locator(".note").first).to_contain_text("this pattern occurred")

    tab.settle().view("The agent's choices")
    expect(tab.part("options")).to_contain_text("Q-value")
    tab.rows("steps").filter(has_text="hop 1").click()
    expect(page.locator(".note").first).to_contain_text(", hop 1. At")
    tab.settle().page.get_by_role("combobox", name="Walk").fill("did not")
    page.get_by_role("option", name="A walk that did not arrive").click()
    tab.settle().button("Next step").click()
    expect(page.locator(".note").first).to_contain_text("Step 2 of")

    tab.settle().view("Supporting rules").rows("supporting").first.click()
    expect(page.locator("h1").first).to_have_text("What has it learned?")
    tab.rows("occasions").filter(has_text="✓").first.click()
    expect(page.locator(".reading").first).to_contain_text("It is a training fact")
