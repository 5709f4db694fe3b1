import pytest

from keepsight.settings import METHODS
from tests.scenes import draw, stroll


@pytest.fixture(params=METHODS)
def method(request):
    return request.param


@pytest.fixture(scope="session")
def poses():
    return stroll(25)


@pytest.fixture(scope="session")
def frames(poses):
    return [draw(pose) for pose in poses]
