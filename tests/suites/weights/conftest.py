import pytest

from floor_suites.weights.converting import to_gguf
from tests.support.tiny_model import tiny_model


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="session")
def gguf(folder, tmp_path_factory):
    target = tmp_path_factory.mktemp("gguf") / "tiny.gguf"
    to_gguf(folder, target, print)
    return target
