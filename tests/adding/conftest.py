import pytest

from betaalign_plugin.adding import products


@pytest.fixture
def streaming(monkeypatch):
    """Only the first four sequences make the frame, and the rest come four at a time."""
    monkeypatch.setattr(products, "SAMPLE_ROWS", 4)
    monkeypatch.setattr(products, "_CHUNK", products._CHUNK._replace(rows=4))


@pytest.fixture(params=["held", "streamed"])
def either_way(request):
    if request.param == "streamed":
        request.getfixturevalue("streaming")
