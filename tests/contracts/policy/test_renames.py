import pytest

from contracts.policy.model import Policy
from contracts.policy.renames import renames


def policy(text):
    """Each agent is `name@account`, and then its lanes after colons."""
    agents = (word.replace("@", ":").split(":") for word in text.split())
    return Policy(actors={name: {"accounts": [on], "lanes": lanes} for name, on, *lanes in agents})


@pytest.mark.parametrize(
    ("versions", "expected"),
    [
        ("a@x | b@x", "a>b"),
        ("a@x:one | a@x:two", "one>two"),
        ("a@x:one | b@x:two", "a>b one>two"),
        ("a@x | b@x | c@x", "a>c b>c"),
        ("a@x | a@x b@x | b@x", ""),
        ("a@x | b@x | a@x", "b>a"),
        ("a@x b@x | c@x d@x", ""),
        ("a@x b@x | c@x", ""),
        ("a@x b@x | c@x b@x | c@x d@x", "a>c b>d"),
        ("a@x:one b@x:two | c@x:one", "a>c"),
        ("a@x:one:two | a@x:three:four", "one>three two>four"),
        ("a@x:one:two b@y:one | a@x:four:three b@y:three", "one>three two>four"),
        ("a@x:one b@y:one | a@x:two b@y:three", ""),
        ("a@x:one b@x:two | d@x:two c@x:one", "a>c b>d"),
        ("a@x:one b@y:two | a@x:two b@y:two", "one>two"),
        ("a@x:one:two | a@x:all", "one>all two>all"),
        ("a@x | b@y", ""),
        ("a@x b@x | b@x", ""),
        ("a@x | b@x c@x", ""),
        ("a@x:one:two | a@x:two", ""),
    ],
)
def test_a_name_that_went_is_the_one_that_came_in_its_place(versions, expected):
    *earlier, now = map(policy, versions.split("|"))
    assert renames(reversed(earlier), now) == dict(it.split(">") for it in expected.split())
