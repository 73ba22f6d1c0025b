"""Accounts, Apps, repositories and installations."""

import re
import secrets

from bot.sandbox import shapes
from bot.sandbox.access import Caller
from bot.sandbox.errors import Invalid, Json, Refusal
from bot.sandbox.events import emit, emit_installation
from bot.sandbox.model import Account, App, Installation, Repository, Team
from bot.sandbox.world import World


def create_account(world: World, login: str, kind: str = "User") -> Account:
    if login.lower() in world.accounts:
        raise Invalid("User", "login", f"{login} is taken", "already_exists")
    account = world.add(Account(site=world.site, login=login, kind=kind))
    world.accounts[login.lower()] = account
    return account


def delete_account(world: World, account: Account) -> None:
    account.deleted = True
    del world.accounts[account.login.lower()], world.nodes[account.node_id]
    for team in (team for owner in world.accounts.values() for team in owner.teams.values()):
        team.members = [each for each in team.members if each is not account]
    for repo in world.repos:
        repo.roles.pop(account, None)
        for item in repo.items.values():
            item.assignees = [each for each in item.assignees if each is not account]
        for pull in repo.pulls:
            pull.requested = [each for each in pull.requested if each is not account]


def team_named(world: World, owner: Account, slug: str) -> Team:
    """A team exists from when it is first named."""
    if slug not in owner.teams:
        owner.teams[slug] = world.add(Team(organization=owner, slug=slug))
    return owner.teams[slug]


def slug_of(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")


def create_app(world: World, name: str, owner: Account, manifest: Json | None = None) -> App:
    """Without a manifest the App has no key, and its bot signs in by its login."""
    given = manifest or {}
    app = App(
        name=name,
        slug=slug_of(name),
        owner=owner,
        bot=create_account(world, f"{slug_of(name)}[bot]", "Bot"),
        permissions={"metadata": "read"} | given.get("default_permissions", {}),
        events=list(given.get("default_events", [])),
        key_number=None if manifest is None else len(world.apps),
        webhook_secret=secrets.token_hex(20),
        setup_url=given.get("setup_url"),
    )
    world.apps.append(world.add(app))
    return app


def create_repo(world: World, repo: Repository) -> Repository:
    """A fork starts with its parent's branches; any other repository with one empty commit."""
    _take_name(world, repo, repo.name)
    world.repos.append(world.add(repo))
    if repo.parent:
        repo.commits, repo.branches = repo.parent.commits, dict(repo.parent.branches)
        repo.default_branch = repo.parent.default_branch
    else:
        founder = next(iter(repo.roles), repo.owner)
        repo.branches[repo.default_branch] = world.commit(repo, [], {}, "Initial commit", founder)
    return repo


def rename(caller: Caller, repo: Repository, name: str) -> None:
    changes = {"repository": {"name": {"from": repo.name}}}
    _take_name(caller.world, repo, name)
    emit(caller, "repository.renamed", repo, lambda: {"changes": changes})


def set_archived(caller: Caller, repo: Repository, archived: bool) -> None:
    repo.is_archived = archived
    emit(caller, "repository.archived" if archived else "repository.unarchived", repo, dict)


def set_private(caller: Caller, repo: Repository, private: bool) -> None:
    repo.is_private = private
    emit(caller, "repository.privatized" if private else "repository.publicized", repo, dict)


def installation_on(world: World, app: App, account: Account) -> Installation | None:
    ours = (each for each in world.installations if each.app is app and each.account is account)
    return next(ours, None)


def install(caller: Caller, app: App, account: Account, repos: list[Repository]) -> Installation:
    """Install the App, or add repositories to the installation that the account has."""
    if any(repo.owner is not account for repo in repos):
        raise Refusal(422, f"An installation on {account.login} covers only its repositories")
    if installation := installation_on(caller.world, app, account):
        select_repos(caller, installation, added=repos, removed=[])
        return installation
    permissions = dict(app.permissions)
    installation = Installation(app=app, account=account, repos=repos, permissions=permissions)
    caller.world.installations.append(caller.world.add(installation))
    emit_installation(caller, "installation.created", installation, repositories=_names(repos))
    return installation


def uninstall(caller: Caller, installation: Installation) -> None:
    caller.world.installations.remove(installation)
    del caller.world.nodes[installation.node_id]
    names = _names(installation.repos)
    emit_installation(caller, "installation.deleted", installation, repositories=names)


def select_repos(
    caller: Caller, installation: Installation, added: list[Repository], removed: list[Repository]
) -> None:
    added = [repo for repo in added if repo not in installation.repos]
    installation.repos = [repo for repo in installation.repos + added if repo not in removed]
    if added or removed:
        emit_installation(
            caller,
            f"installation_repositories.{'added' if added else 'removed'}",
            installation,
            repository_selection="selected",
            repositories_added=_names(added),
            repositories_removed=_names(removed),
        )


def set_suspended(caller: Caller, installation: Installation, suspended: bool) -> None:
    installation.suspended_at = caller.now if suspended else None
    name = "installation.suspend" if suspended else "installation.unsuspend"
    emit_installation(caller, name, installation)


def grant(caller: Caller, installation: Installation, changes: dict[str, str | None]) -> None:
    """Tokens lose at once what is taken away, but only new tokens gain what is given."""
    merged = installation.permissions | changes
    installation.permissions = {scope: level for scope, level in merged.items() if level}
    emit_installation(caller, "installation.new_permissions_accepted", installation)
    for token in caller.world.tokens.values():
        if token.installation is installation:
            for scope in [scope for scope in token.permissions if scope in changes]:
                if (level := changes[scope]) is None:
                    del token.permissions[scope]
                elif level == "read":
                    token.permissions[scope] = level


def _names(repos: list[Repository]) -> list[Json]:
    return [shapes.repository_name(repo) for repo in repos]


def _take_name(world: World, repo: Repository, name: str) -> None:
    """A former name keeps redirecting until another repository takes it."""
    key = f"{repo.owner.login}/{name}".lower()
    holder = world.names.get(key, repo)
    if holder is not repo and holder.name_with_owner.lower() == key:
        raise Invalid("Repository", "name", "name already exists on this account")
    if not re.fullmatch(r"[\w.-]{1,100}", name, re.ASCII):
        raise Invalid("Repository", "name", "name is invalid", "invalid")
    repo.name, world.names[key] = name, repo
