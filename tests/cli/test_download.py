import errno

import pytest

hub = pytest.importorskip("huggingface_hub")
LocalEntryNotFoundError = pytest.importorskip("huggingface_hub.errors").LocalEntryNotFoundError


@pytest.mark.parametrize(
    ("cache", "error", "cause"),
    [
        ("new", OSError(errno.ENOSPC, "No space left on device"), "new: Hugging Face's cache cannot be used: No space"),
        ("new", PermissionError(errno.EACCES, "Permission denied", "new/.locks"), "new/.locks: Hugging Face's cache"),
        ("file", LocalEntryNotFoundError("offline"), "file: Hugging Face's cache cannot be used: Not a dir"),
        ("new", LocalEntryNotFoundError("offline"), "where there is a network"),
        ("new", ConnectionResetError(errno.ECONNRESET, "Connection reset"), "where there is a network"),
    ],
)
def test_a_fault_of_the_cache_is_told_from_one_of_the_network(betaalign, write, monkeypatch, cache, error, cause):
    def fail(*_, **__):
        raise error

    write("file", "")
    monkeypatch.setattr(hub, "hf_hub_download", fail)
    monkeypatch.setattr(hub.constants, "HF_HUB_CACHE", cache)
    assert cause in betaalign("download", "-o", "esm").refusal
