from logit_lab.modelling.card import Card


def simpler(visitor, label=None):
    """The test runner forgets the open tab at each run, which a browser does not."""
    visitor.open("results", results_tab="Make it simpler")
    if label:
        visitor.app.session_state["results-tab"] = "Make it simpler"
        visitor.click(label)


def test_one_click_takes_the_fewest_columns(visitor):
    simpler(visitor, "Find the fewest columns")
    enough = visitor.session.column_curve[1].enough
    assert f"{enough} columns do about as well" in visitor.text
    simpler(visitor, f"Use {enough} columns")
    assert len(visitor.session.current.model.encoder.inputs) == enough
    simpler(visitor)
    assert "Beside the full model" in visitor.text
    assert len(visitor.app.get("plotly_chart")) == 1


def test_a_card_is_made_and_edited(visitor):
    simpler(visitor, "Turn it into a points score")
    visitor.open("results", results_tab="The card")
    assert "Add up the points" in visitor.text
    name = next(iter(Card.of(visitor.session.current.model).model.encoder.terms)).column
    visitor.widget("text_input", f"bands of {name}").set_value("12; soon")
    visitor.click("Train again with these")
    assert "“soon” is not a number" in visitor.text
    visitor.widget("text_input", f"bands of {name}").set_value("31; 12.5")
    visitor.click("Train again with these")
    assert visitor.session.recipe.band_edges == ((name, (12.5, 31)),)
    assert Card.of(visitor.session.current.model).terms[name].edges == (12.5, 31)
    for page in ("explain", "predict"):
        visitor.open(page)
        assert visitor.text
