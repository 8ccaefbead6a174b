import pytest


@pytest.fixture(autouse=True)
def quick_java(monkeypatch):
    """HermiT's runs are too short here to repay Java's optimising compiler."""
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
