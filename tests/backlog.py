"""Thousands of enrolled issues, quickly: the App enrols a few, and the sandbox holds copies."""

from dataclasses import replace

from bot.sandbox.actions.items import next_number
from bot.sandbox.model import IssueComment

PARKED, OWNERLESS = ["next:qa", "wake:2w"], ["state:backlog"]


async def enrol(github, repos, each, stalled_share=0.1):
    """Give each repository that many open issues with cards."""
    stalled = round(each * stalled_share)
    kinds = [(labels, n) for labels, n in [(PARKED, each - stalled), (OWNERLESS, stalled)] if n]
    await enrol_kinds(github, repos, kinds)


async def enrol_kinds(github, repos, kinds, **details):
    """`kinds` are labels, each with how many issues wear them. They are two days old."""
    world = github.sandbox.world
    for labels, _ in kinds:
        await github.control("issues", repo=repos[0], count=1, labels=labels, **details)
    originals = list(world.repo(repos[0]).items.values())
    await github.sweep_once()
    await github.advance(days=2)
    await github.sweep_once()
    for repo in map(world.repo, repos):
        for original, (_, count) in zip(originals, kinds, strict=True):
            for _ in range(count - (repo is original.repo)):
                _copy(world, original, repo)


def _copy(world, original, repo):
    def twin(node, **changes):
        copy = world.add(replace(node, repo=repo, **changes))
        copy.created_at, copy.updated_at = node.created_at, node.updated_at
        return copy

    def label_here(label):
        name = label.name.lower()
        return repo.labels.get(name) or repo.labels.setdefault(name, twin(label))

    number, labels = next_number(repo), {label_here(it): at for it, at in original.labels.items()}
    issue = repo.items[number] = twin(original, number=number, labels=labels, comments=[])
    issue.title, issue.timeline = f"Issue {number} of the backlog, with a title of usual length", []
    names = {_ref(original): _ref(issue)}
    for entry in original.timeline:
        issue.timeline.append(copy := twin(entry))
        names[entry.node_id] = copy.node_id
        if isinstance(copy, IssueComment):
            copy.item = issue
            issue.comments.append(copy)
    for comment in issue.comments:
        for old, new in names.items():
            comment.body = comment.body.replace(f'"{old}"', f'"{new}"')


def _ref(item):
    return f"{item.repo.name_with_owner}#{item.number}"
