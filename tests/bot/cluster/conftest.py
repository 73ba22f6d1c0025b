import pytest

from tests.processes import Nats


@pytest.fixture
def server(tmp_path):
    with Nats(tmp_path) as server:
        yield server
