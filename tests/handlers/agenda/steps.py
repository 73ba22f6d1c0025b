"""An agenda in the repository in memory."""

from handlers.agenda.agenda import agenda
from handlers.agenda.identity import Identity, account_for
from handlers.openwork.items import open_item


def identity(repo, name):
    account = account_for(name, "nobody", repo.policy)
    return Identity(name, account, repo.roles.get(account, "none"), repo.policy, repo.now)


def agenda_of(repo, name, pulls=None):
    return agenda({repo.name: identity(repo, name)}, repo.index, repo.now, pulls)


def listed(repo, name, pulls=None):
    """As `open-work` shows it, by number."""
    return {item.summary.ref.number: open_item(item) for item in agenda_of(repo, name, pulls)}


def statuses(repo, name):
    return {number: item.status for number, item in listed(repo, name).items()}
