"""A visitor of the pages, through Streamlit's own test runner."""

from pathlib import Path

from streamlit.testing.v1 import AppTest

ROOT = Path(__file__).parents[2]


class Visitor:
    def __init__(self, page="data"):
        self.app = AppTest.from_file(str(ROOT / "streamlit_app.py"), default_timeout=60)
        self.open(page)

    @property
    def session(self):
        return self.app.session_state["session"]

    @property
    def text(self):
        assert not self.app.exception
        kinds = ("markdown", "caption", "info", "warning", "error", "subheader")
        said = " ".join(element.value for kind in kinds for element in self.app.get(kind))
        assert "went wrong" not in said
        return said.replace("\\", "").replace("\N{WORD JOINER}", "")

    def widget(self, kind, label):
        return next(w for w in self.app.get(kind) if label in w.label.replace("\\", ""))

    def click(self, label):
        self.widget("button", label).click().run()

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value).run()

    def open(self, page, **state):
        for key, value in state.items():
            self.app.session_state[key.replace("_", "-")] = value
        self.app.switch_page("streamlit_app.py" if page == "data" else f"pages/{page}.py").run()

    def upload(self, label, name, content):
        self.set("file_uploader", label, (name, content, "application/octet-stream"))

    def train(self):
        self.open("results")
        self.click("Train the model")

    def set_cutoff(self, *setting):
        """Set a widget on Results' tab of the cut-off. The runner forgets open tabs at each run."""
        tab = {"results-tab": "Mistakes and cut-off"}
        self.open("results", **tab)
        self.app.session_state["results-tab"] = tab["results-tab"]
        self.set(*setting)
