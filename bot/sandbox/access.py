"""Who is asking, and what they may see and change."""

from bot.sandbox.errors import Refusal
from bot.sandbox.model import Account, App, Item, Repository, Token
from bot.sandbox.world import World

ROLES = ("none", "read", "triage", "write", "maintain", "admin")
LEVELS = (None, "read", "write", "admin")


def role_of(account: Account, repo: Repository) -> str:
    if account.kind == "Bot":
        return "none"
    own = repo.roles.get(account, "none" if repo.is_private else "read")
    by_teams = (role for team, role in repo.teams.items() if account in team.members)
    return max([own, *by_teams], key=ROLES.index)


def has_role(account: Account, repo: Repository, role: str) -> bool:
    return ROLES.index(role_of(account, repo)) >= ROLES.index(role)


def covers(granted: str | None, wanted: str) -> bool:
    return wanted in LEVELS and LEVELS.index(granted) >= LEVELS.index(wanted)


class Caller:
    """An account, an installation (`token`) or an App by its JWT (`app`), for one request.

    A bot account that signs in by its login stands for an App installed everywhere
    with every permission but administration.
    """

    def __init__(
        self, world: World, account: Account, token: Token | None = None, app: App | None = None
    ) -> None:
        self.world = world
        self.account = account
        self.token = token
        self.app = app
        self.has_created = False

    @property
    def payer(self) -> int | None:
        return self.token.installation.id if self.token else None

    @property
    def now(self) -> str:
        return self.world.clock.now()

    def sees(self, repo: Repository) -> bool:
        if self.token:
            return not repo.is_private or self.is_installed_on(repo)
        return self.account.kind == "Bot" or has_role(self.account, repo, "read")

    def is_installed_on(self, repo: Repository) -> bool:
        if not self.token or repo not in self.token.installation.repos:
            return False
        return self.token.repos is None or repo in self.token.repos

    def must_read(self, repo: Repository, scope: str) -> None:
        if self.token and self.is_installed_on(repo) and scope not in self.token.permissions:
            raise self.forbidden()

    def may_write(self, repo: Repository, scope: str, role: str = "write") -> bool:
        if self.token:
            return self.is_installed_on(repo) and covers(self.token.permissions.get(scope), "write")
        if self.account.kind == "Bot":
            return role != "admin"
        return has_role(self.account, repo, role)

    def must_write(self, repo: Repository, scope: str, role: str = "write") -> None:
        if not self.may_write(repo, scope, role):
            raise self.forbidden()
        if repo.is_archived:
            raise Refusal(403, "Repository was archived so is read-only.")

    def must_manage(self, item: Item, role: str = "triage") -> None:
        """An author needs no role to edit or close their own item."""
        self.must_write(item.repo, item.scope, "read" if item.author is self.account else role)

    def sees_teams(self, owner: Account) -> bool:
        if self.token:
            return owner is self.token.installation.account and "members" in self.token.permissions
        owned = (repo for repo in self.world.repos if repo.owner is owner)
        return (
            self.account.kind == "Bot"
            or any(has_role(self.account, repo, "triage") for repo in owned)
            or any(self.account in team.members for team in owner.teams.values())
        )

    def may_use_projects(self, owner: Account, level: str = "read") -> bool:
        if self.token:
            is_ours = owner is self.token.installation.account and owner.kind == "Organization"
            return is_ours and covers(self.token.permissions.get("organization_projects"), level)
        owned = [repo for repo in self.world.repos if repo.owner is owner]
        is_member = any(has_role(self.account, repo, level) for repo in owned)
        return is_member or owner is self.account or self.account.kind == "Bot"

    def must_use_projects(self, owner: Account, level: str = "read") -> None:
        if not self.may_use_projects(owner, level):
            raise self.forbidden()

    def creates_content(self) -> None:
        """Count this request, once, against the limit on creating content."""
        if not self.has_created:
            self.world.limits.create_content(self.payer)
            self.has_created = True

    def forbidden(self) -> Refusal:
        if self.token:
            return Refusal(403, "Resource not accessible by integration")
        return Refusal(403, f"{self.account.login} does not have the correct permissions.")
