import pytest

from floor_emitter.transport import retries


@pytest.fixture
def waits(monkeypatch):
    """The emitter's waits between tries, noted instead of taken."""
    noted = []
    monkeypatch.setattr(retries, "sleep", noted.append)
    return noted
