import pandas as pd
from filelock import FileLock
from playwright.sync_api import expect

from core.runs.run import Run

NAMES = ["<b>x</b>", "NA", "007", "Ada", "Bo", "Cy"]


def log(first, days, newcomer="Ada"):
    dates = pd.date_range(first, periods=days)
    names = [newcomer if name == "Ada" else name for name in NAMES]
    rows = [(names[i], "pays", names[(i + 1) % 6], day) for n, day in enumerate(dates) for i in (n % 6, (n + 2) % 6)]
    return pd.DataFrame(rows, columns=["subject", "relation", "object", "time"])


def upload(tab, name, text):
    tab.page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    )


def test_import_train_ask_many_and_update(tab, library, tmp_path):
    page = tab.open("data").page
    tab.button("Import your own").click()
    upload(tab, "vague.csv", log("2024-01-01", 10).to_csv(index=False, date_format="%d/%m/%Y"))
    expect(page.get_by_role("alert")).to_contain_text("day-first")
    page.get_by_text("How to read it", exact=True).click()
    tab.settle().page.get_by_role("combobox", name="Dates").fill("day-first")
    page.get_by_role("option", name="day-first", exact=True).click()
    expect(tab.rows("sample").last).to_contain_text("2024-01-03")

    log("2024-01-01", 40).to_csv(tmp_path / "ledger.csv", index=False)
    tab.open("data", **{"import": "file"})
    page.get_by_label("Or the path").fill(str(tmp_path / "ledger.csv"))
    page.keyboard.press("Enter")
    expect(tab.part("import understood")).to_contain_text("80 facts")
    assert not list(library.glob("datasets/ledger*"))
    tab.button("Import only").click()
    tab.button("Train on this").click()
    expect(page.locator("h1").first).to_have_text("How is it learning?")
    tab.settle().page.get_by_role("combobox", name="Model").click()
    page.get_by_role("option", name="recurrency").click()
    expect(page.get_by_text("The simple baseline")).to_be_visible()
    tab.settle().button("Start training").dblclick()
    expect(page.get_by_text("Finished: recurrency on ledger")).to_be_visible()
    (run,) = map(Run, library.glob("runs/ledger-*"))

    tab.view("Add new facts")
    upload(tab, "march.csv", log("2024-02-10", 20, "Dee").to_csv(index=False))
    expect(tab.part("update understood")).to_contain_text("2024-02-10 to 2024-02-29")
    learned = run.learned()
    tab.button("Learn 40 new facts").click()
    tab.button("Fill the matrix").click()
    expect(tab.button("Stop")).to_be_visible()
    expect(page.get_by_text("Finished: recurrency on ledger")).to_be_visible()
    expect(tab.button("Fill the matrix")).to_have_count(0)
    assert run.learned() == learned + 1

    tab.open("explain", run=run.name, view="Many queries")
    upload(tab, "asks.csv", "subject,relation,object\nDee,pays,?\n?,pays,NA\nNobody,pays,?\n")
    expect(tab.rows("answers of many").first).to_contain_text("Dee pays Bo")
    expect(tab.rows("answers of many").last).to_contain_text("There is no entity 'Nobody'")
    tab.rows("answers of many").nth(3).click()
    expect(page.locator(".reading").first).to_contain_text("<b>x</b> is ranked 1")


def test_a_second_run_queues_and_can_be_stopped_and_resumed(tab, library):
    page = tab.open("train", data="demo", model="recurrency").page
    page.get_by_role("spinbutton", name="Seed", exact=True).fill("5")
    with FileLock(library / "queue.lock"):  # as a run at work holds it
        tab.button("Start training").click()
        expect(page.get_by_text("Queued")).to_be_visible()
        tab.button("Stop").click()
        expect(page.get_by_text("This run was stopped")).to_be_visible()
    tab.button("Resume").click()
    expect(page.get_by_text("Finished: recurrency on demo, seed 5")).to_be_visible()
