import re

LINK = re.compile(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_readme_lists_every_page(root):
    table = (root / "README.md").read_text().partition("## Documentation")[2]
    assert set(re.findall(r"\(docs/(.*?)\)", table)) == {
        page.name for page in root.glob("docs/*.md")
    }


def test_every_link_leads_somewhere(root):
    broken = []
    for page in [root / "README.md", *root.glob("docs/*.md")]:
        for path, anchor in LINK.findall(re.sub(r"`+[^`]*`+", "", page.read_text())):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
