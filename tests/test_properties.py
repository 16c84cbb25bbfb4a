import pytest

from tests import properties, stress


@pytest.mark.parametrize("seed", range(42))
@pytest.mark.parametrize("check", properties.ALL)
def test_matches_its_oracle(check, seed):
    check(seed)


def test_many_calls_from_threads_leave_nothing_behind():
    stress.threads(400)
