import pytest
from playwright.sync_api import sync_playwright

from support.tools import need


@pytest.fixture
def page():
    chromium = need("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page()
        browser.close()
