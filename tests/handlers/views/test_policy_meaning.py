import pytest

from contracts.policy.parser import parse_policy
from handlers.views.policy_meaning import meaning, nobody_to_approve

ON_LEAD = "actors: {claude: {accounts: [lead]}}\n"


@pytest.mark.parametrize(
    ("policy", "by_code", "warning"),
    [
        ("", "", None),
        ("operators: [lead, qa]", "", None),
        ("operators: [acme/core]", "", None),
        ("operators: [lead]", "", "a change that lead makes"),
        ("operators: [lead]", "lead", None),
        ("operators: ['ci[bot]']", "", "Every operator is a bot"),
        (ON_LEAD, "", "unless there is another admin"),
        (ON_LEAD + "operators: [lead]", "qa", "agents use the account of lead"),
        (ON_LEAD + "operators: [lead]", "lead", None),
        (ON_LEAD + "operators: [lead]\nreview: {self: attested}", "", None),
        (ON_LEAD + "operators: [lead, qa, dev]", "", None),
    ],
)
def test_a_policy_that_leaves_nobody_to_approve_is_noticed(policy, by_code, warning):
    found = nobody_to_approve(parse_policy(policy), by_code.split())
    assert warning in found if warning else found is None


@pytest.mark.parametrize(
    ("policy", "topic", "words"),
    [
        (ON_LEAD, "agents", "claude posts as lead."),
        (ON_LEAD, "approval", "Agents use the account lead, so its reviews do not count."),
        (ON_LEAD + "review: {self: attested}", "approval", "`/approve SHA as=lead` does"),
        ("review: {approvals: 3, humans: 2}", "approval", "3 approvals, 2 of them from people"),
        ("review: {humans: 0}", "approval", "1 approval, from people or agents"),
        ("review: {reviewers: [qa]}", "reviews", "qa, then the repository's admins"),
        ("merge: {by: [claude]}\noperators: [lead]", "merging", "By claude and lead."),
        ("routes: [{labels: [a], next: qa}, {next: dev}]", "routes", "Any other item"),
        ("", "quiet", "No quiet hours"),
        ("timezone: UTC\npeople: {qa: {quiet: never}}", "quiet", "07:00, UTC time. For qa: none."),
    ],
)
def test_each_topic_follows_the_policy(policy, topic, words):
    assert words in meaning(parse_policy(policy), ())[topic]
