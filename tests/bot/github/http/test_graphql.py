import pytest

from bot.github import (
    Deferred,
    Forbidden,
    GitHubError,
    Invalid,
    Mutation,
    NotFound,
    QueryProblem,
    TooSlow,
    Unavailable,
    Unclear,
)
from tests.bot.github.http.scripted import answer, hang_up, page, problem, refusal

QUERY = "query($query: String!) { item }"
COMMENT = Mutation("addComment", {"subjectId": "I_1", "body": '") { x }'}, "subject { id }")
CLOSE = Mutation("closeIssue", {"issueId": "I_1"})
DONE = {"clientMutationId": None}
TIMEOUT = "Something went wrong while executing your query. This may be the result of a timeout"


def result(data, *errors, **headers):
    return answer({"data": data, "errors": errors}, **headers)


async def test_variables_may_have_any_name(server, gateway):
    server.will(answer({"data": {"item": 1}}))
    assert await gateway.query(QUERY, {"query": "a", "endpoint": "b"}) == {"item": 1}
    assert server.seen[0].body == {"query": QUERY, "variables": {"query": "a", "endpoint": "b"}}


@pytest.mark.parametrize(
    ("types", "kind"),
    [
        (["NOT_FOUND"], NotFound),
        (["FORBIDDEN"], Forbidden),
        ([None], Invalid),
        (["RESOURCE_LIMITS_EXCEEDED"], TooSlow),
        (["NOT_FOUND", "SERVICE_UNAVAILABLE"], Unavailable),
    ],
)
async def test_a_partial_read_fails_with_its_gravest_problem(server, gateway, types, kind):
    server.will(result({"item": None, "more": 1}, *(problem(each, "item") for each in types)))
    with pytest.raises(GitHubError) as raised:
        await gateway.query(QUERY, {})
    assert raised.type is kind


async def test_only_the_problems_that_the_caller_names_are_tolerated(server, gateway):
    def on_the_board(found):
        return found == QueryProblem("FORBIDDEN", ("item", "board", 0), "It failed")

    board = problem("FORBIDDEN", "item", "board", 0)
    server.will(result({"item": 1}, board), result({"item": 1}, board, problem("NOT_FOUND", "x")))
    assert await gateway.query(QUERY, {}, tolerate=on_the_board) == {"item": 1}
    with pytest.raises(NotFound):
        await gateway.query(QUERY, {}, tolerate=on_the_board)


async def test_no_data_is_an_error_whatever_is_tolerated(server, gateway):
    server.will(result(None, problem("FORBIDDEN")))
    with pytest.raises(Unavailable):
        await gateway.query(QUERY, {}, tolerate=lambda found: True)


async def test_a_missing_endpoint_is_not_a_missing_item(server, gateway):
    server.will(refusal(404))
    with pytest.raises(GitHubError, match="GITHUB_API_URL") as raised:
        await gateway.query(QUERY, {})
    assert raised.type is not NotFound


@pytest.mark.parametrize(
    "slow", [lambda: page(502), lambda: page(504), lambda: result(None, {"message": TIMEOUT})]
)
async def test_a_query_that_times_out_is_tried_only_twice(server, gateway, slow):
    server.will(slow(), slow())
    with pytest.raises(TooSlow):
        await gateway.query(QUERY, {})
    assert len(server.seen) == 2


async def test_a_query_outlasts_passing_faults(server, gateway):
    server.will(page(502), hang_up, result(None, problem("INTERNAL")), result({"item": 1}))
    assert await gateway.query(QUERY, {}) == {"item": 1}


async def test_a_batch_is_one_request_whose_text_travels_as_variables(server, gateway):
    server.will(result({"m0": {"subject": {"id": "I_1"}}, "m1": DONE}))
    assert await gateway.mutate([COMMENT, CLOSE]) == [{"subject": {"id": "I_1"}}, DONE]
    (seen,) = server.seen
    assert seen.body["variables"] == {"m0": COMMENT.input, "m1": CLOSE.input}
    assert "I_1" not in seen.body["query"]


async def test_an_empty_batch_sends_nothing(server, gateway):
    assert (await gateway.mutate([]), server.seen) == ([], [])


@pytest.mark.parametrize(
    ("value", "errors", "kind"),
    [
        (None, [problem("NOT_FOUND", "m0")], NotFound),
        ({"subject": None}, [problem("FORBIDDEN", "m0")], Forbidden),
        (None, [problem("UNPROCESSABLE", "m0")], Invalid),
        (None, [problem("UNPROCESSABLE", "m0", message="was submitted too quickly")], Deferred),
        (None, [problem("INTERNAL", "m0")], Unclear),
        (None, [problem("FORBIDDEN", "m0", "subject")], Unclear),
        (None, [], Unclear),
    ],
)
async def test_each_part_of_a_batch_is_judged_alone(server, gateway, value, errors, kind):
    server.will(result({"m0": value, "m1": DONE}, *errors))
    failed, closed = await gateway.mutate([COMMENT, CLOSE])
    assert (type(failed), closed, len(server.seen)) == (kind, DONE, 1)


async def test_a_batch_that_does_not_validate_is_refused_in_every_part(server, gateway):
    server.will(answer({"errors": [{"message": "No such field", "path": ["mutation Batch"]}]}))
    assert list(map(type, await gateway.mutate([COMMENT, CLOSE]))) == [Invalid, Invalid]


@pytest.mark.parametrize(
    "fault", [lambda: page(502), lambda: hang_up, answer, lambda: result(None, problem("INTERNAL"))]
)
async def test_a_batch_with_no_clear_answer_is_never_resent(server, gateway, fault):
    server.will(fault())
    with pytest.raises(Unclear):
        await gateway.mutate([COMMENT])
    assert len(server.seen) == 1


@pytest.mark.parametrize(("data", "path"), [(None, []), ({"m0": None}, ["m0"])])
async def test_a_batch_that_a_limit_stopped_whole_is_resent(server, gateway, data, path):
    server.will(result(data, problem("RATE_LIMITED", *path), retry_after=0), result({"m0": DONE}))
    assert await gateway.mutate([CLOSE]) == [DONE]
