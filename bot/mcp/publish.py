"""Committing, pushing an item's own branch, and opening or updating its pull request."""

from dataclasses import dataclass
from functools import partial

from bot.client.client import Client
from bot.client.create import create_once
from bot.client.prompt import default_branch, read_situation
from bot.github import Gateway, GitHubError, Mutation
from bot.github.nodes import Node
from bot.mcp.caller import Caller
from bot.mcp.checkout import Checkout
from contracts.core.base import InputError
from contracts.core.refs import ItemRef
from contracts.prompt.model import Situation
from handlers.prompt.publishing import branch_to_publish, work_in

PULLS = "/repos/{owner}/{repo}/pulls"
LONGEST_TITLE, LONGEST_BODY = 256, 60_000


@dataclass(frozen=True)
class Change:
    """`message` is the commit's. The rest is the pull request's, and may be left empty."""

    message: str
    title: str
    body: str
    draft: bool

    def __post_init__(self) -> None:
        if not self.message.strip():
            raise InputError("Give a commit message.")
        if (
            len(self.title) > LONGEST_TITLE
            or max(map(len, (self.body, self.message))) > LONGEST_BODY
        ):
            raise InputError(
                f"A title can hold {LONGEST_TITLE} characters, and a text {LONGEST_BODY:,}."
            )


async def publish_change(caller: Caller, client: Client, ref: ItemRef, change: Change) -> str:
    access, checkout = await caller.as_agent(client, ref.repo), _checkout_for(caller, ref)
    it, default = work_in(await read_situation(client, ref), access.me), default_branch(access)
    branch, actor = branch_to_publish(it, access.me, caller.session, default), access.me.actor
    gateway = client.cache.gateway
    url = (await gateway.get("/repos/{owner}/{repo}", repo=ref.repo))["clone_url"]
    await checkout.require_unfiltered()
    await checkout.leave(default, branch)
    author = actor.name, f"{actor.account}@users.noreply.github.com"
    sha = await checkout.tree.commit_all(change.message, author)
    if not it.pull and await checkout.is_on(it.branch.base, sha):
        raise InputError(f"There is no change to publish in {checkout.tree.path}.")
    await checkout.toward(url, caller.settings.personal_token()).push(sha, branch)
    pushed = f"Pushed {sha} to {branch}."
    try:
        if it.pull:
            await _update(gateway, it, it.pull.ref, change)
            return f"{pushed} Updated {it.pull.ref} {it.pull.url}"
        made = await _open(gateway, it, change, caller.settings.list_lag)
    except GitHubError as error:
        raise InputError(f"{pushed} But its pull request failed: {error}") from None
    number = made["number"]
    return f"{pushed} Opened {ref.repo}#{number} {made['html_url']}\nName #{number} in the handoff."


def _checkout_for(caller: Caller, ref: ItemRef) -> Checkout:
    if isinstance(caller.checkout, str):
        raise InputError(f"The server has no clone to publish from. {caller.checkout}")
    if caller.item not in (None, ref):
        raise InputError(f"This run is for {caller.item}, and publishes nothing else.")
    if caller.checkout.repo not in (None, ref.repo):
        raise InputError(f"This is a clone of {caller.checkout.repo}, and not of {ref.repo}.")
    return caller.checkout


async def _open(gateway: Gateway, it: Situation, change: Change, list_lag: float) -> Node:
    repo, branch = it.item.ref.repo, it.branch
    subject, _, rest = change.message.strip().partition("\n")
    wanted = {
        "title": change.title or subject[:LONGEST_TITLE],
        "body": _linked(change.body or rest, it),
        "head": branch.name,
        "base": branch.base,
        "draft": change.draft,
    }

    async def find() -> Node | None:
        head = f"{repo.partition('/')[0]}:{branch.name}"
        return next(iter(await gateway.get(PULLS, repo=repo, head=head)), None)

    create = partial(gateway.write, "POST", PULLS, wanted, creates=True, repo=repo)
    return await create_once("the pull request", create, find, list_lag)


async def _update(gateway: Gateway, it: Situation, ref: ItemRef, change: Change) -> None:
    texts = {"title": change.title, "body": change.body and _linked(change.body, it)}
    route, where = f"{PULLS}/{{pull_number}}", {"repo": ref.repo, "pull_number": ref.number}
    if edits := {key: text for key, text in texts.items() if text}:
        await gateway.write("PATCH", route, edits, repo=ref.repo, pull_number=ref.number)
    if it.pull and it.pull.pull and it.pull.pull.draft and not change.draft:
        node = {"pullRequestId": (await gateway.get(route, **where))["node_id"]}
        [result] = await gateway.mutate([Mutation("markPullRequestReadyForReview", node)])
        if isinstance(result, GitHubError):
            raise result


def _linked(body: str, it: Situation) -> str:
    """The links come first, where an unclosed code block cannot hide them."""
    tasks = it.item.pull.closes if it.item.pull else (it.item.ref,)
    links = [f"Closes {task.seen_from(it.item.ref.repo)}" for task in tasks]
    own = [line for line in body.strip().splitlines() if line.rstrip(". ") not in links]
    return "\n\n".join([*links, "\n".join(own).strip()]).strip()
