from playwright.sync_api import expect


def test_the_likeliest_columns_are_offered_for_one_file(tab):
    def upload(name, text):
        box = tab.page.locator("input[type=file]")
        box.set_input_files({"name": name, "mimeType": "text/csv", "buffer": text.encode()})

    tab.open("data", **{"import": "file"})
    upload("spans.csv", "ash,feeds,elm,since,1990\nelm,feeds,oak,until,1991\n")
    tab.button("Read it that way").click()
    expect(tab.part("import understood")).to_contain_text("relation: 2; object: 3; time: 5")
    tab.page.get_by_test_id("stFileChipDeleteBtn").get_by_role("button").click()
    tab.settle()
    upload("edges.csv", "1,2,1600000000\n2,3,1600090000\n")
    expect(tab.part("import understood")).to_contain_text("relation: none; object: 2; time: 3")
