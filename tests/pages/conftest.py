import pytest

from tests.pages.visitor import Visitor


@pytest.fixture
def visitor():
    visitor = Visitor()
    visitor.click("Customer churn")
    visitor.train()
    return visitor
