"""Telling who is who, and not missing what they do."""

from playwright.sync_api import expect

from tests.support.operations import box
from tests.support.server import eventually


def test_people_whose_keys_give_one_colour_get_different_ones_that_all_agree_on(open_tab, person):
    def named(instance):
        return lambda page: page.add_init_script(f"localStorage.setItem('impasto.instance', '{instance}')")

    def colours(tab):
        return tab.page.locator(".participants .face").evaluate_all("all => all.map(face => face.style.background)")

    # "Aa" and "BB" have one hash.
    one, other = open_tab(person, prepare=named("xxAa")), open_tab(person, prepare=named("xxBB"))
    eventually(lambda: len(set(colours(one))) == 2 and colours(one) == colours(other)[::-1])


def test_work_out_of_sight_is_brought_into_view_or_offered(open_tab, person, agent):
    tab = open_tab(person, viewport={"width": 375, "height": 720}, has_touch=True, is_mobile=True)
    agent.edit(box("first", 3000, 3000))
    expect(tab.element("first")).to_be_in_viewport(ratio=1)
    # Calls that come close together share one notice, so let this one's arrive first.
    expect(tab.page.get_by_role("button", name="People here: you, Agent")).to_be_visible()
    expect(tab.page.get_by_text("out of view")).to_have_count(0)

    agent.edit(box("far", -3000))
    expect(tab.page.get_by_text("Agent is working out of view")).to_be_visible()
    expect(tab.element("first")).to_be_in_viewport(ratio=1)
    tab.click("Show")
    expect(tab.element("far")).to_be_in_viewport(ratio=1)

    tab.page.touchscreen.tap(*tab.centre("far"))
    tab.click("Properties")
    sheet, shape = tab.page.locator(".properties").bounding_box(), tab.element("far").bounding_box()
    assert shape["y"] + shape["height"] < sheet["y"]

    tab.page.get_by_role("button", name="People here").tap()
    expect(tab.page.get_by_role("button", name="Follow Agent")).to_be_in_viewport(ratio=1)
    expect(tab.page.get_by_label("Your name")).not_to_be_focused()
