"""The App as GitHub has it, against `app.yml`. Pure: each check is given GitHub's replies."""

from collections.abc import Iterator, Mapping
from typing import Any

from bot.config.manifest import load_manifest
from bot.doctor.result import Result, ok, problem, skipped, warning

Json = Mapping[str, Any]

_LEVELS = {"read": 1, "write": 2, "admin": 3}
_ONLY_ORGANISATIONS = {"members", "organization_projects", "projects_v2_item"}
_WITHOUT = {"members": "A team's turn falls to `review.reviewers`."}
"""The permissions that the App can do without, and what happens then."""


def settings_url(app: Json, web_url: str) -> str:
    owner = app.get("owner") or {}
    account = f"/organizations/{owner['login']}" if owner.get("type") == "Organization" else ""
    return f"{web_url}{account}/settings/apps/{app['slug']}"


def check_permissions(app: Json, installation: Json, settings: str) -> Iterator[Result]:
    asked, granted = app["permissions"], installation["permissions"]
    lacking = {
        name: level
        for name, level in load_manifest()["default_permissions"].items()
        if _applies(name, installation) and not _covers(granted.get(name), level)
    }
    for name, level in lacking.items():
        if _covers(asked.get(name), level):
            fix = f"Accept the App's request for it at {installation['html_url']}"
        else:
            fix = f"Add it at {settings}/permissions, then accept it in the installation."
        lack = f"The App lacks `{name}: {level}`."
        yield warning(f"{lack} {_WITHOUT[name]}", fix) if name in _WITHOUT else problem(lack, fix)
    if _covers(granted.get("contents"), "write"):
        fix = f"Lower Contents to read at {settings}/permissions"
        yield problem("The App has `contents: write`, with which its key could merge.", fix)
    elif lacking.keys() <= _WITHOUT.keys():
        yield ok("The App has all that it needs, and cannot write to the code.")


def check_events(
    installation: Json, manifest: Json, hook: str | None, has_secret: bool, settings: str
) -> Result:
    if not hook:
        return skipped("The App has no webhook, so run it with `wakeline serve --poll`.")
    if not has_secret:
        fix = f"Set a secret at {settings}, and put the same in GITHUB_WEBHOOK_SECRET."
        return problem("GITHUB_WEBHOOK_SECRET is not set, so no webhook is accepted.", fix)
    wanted = [name for name in manifest["default_events"] if _applies(name, installation)]
    if missing := [event for event in wanted if event not in installation["events"]]:
        fix = f"Subscribe at {settings}/permissions"
        return problem(f"The App does not hear of {', '.join(missing)}.", fix)
    return ok("The App hears of every event that it needs.")


def check_deliveries(newest_first: list[Json], settings: str) -> Result:
    if not newest_first:
        return skipped("GitHub has sent no webhook lately.")
    arrived = {each["guid"] for each in newest_first if 200 <= each["status_code"] < 300}
    failed = [each for each in newest_first if each["guid"] not in arrived]
    if not failed:
        return ok(f"The last {len(newest_first)} arrived.")
    last = failed[0]
    message = (
        f"{len(failed)} of the last {len(newest_first)} failed, "
        f"the latest at {last['delivered_at']}: {last['status']}."
    )
    if last is not newest_first[0]:
        return warning(message, "None is needed: they arrive again, and sweeps find what was lost.")
    return problem(message, _delivery_fix(last["status_code"], settings))


def _delivery_fix(status: int, settings: str) -> str:
    if status == 401:
        return f"Give GITHUB_WEBHOOK_SECRET the same value as the secret at {settings}"
    if status in (404, 405) or 300 <= status < 400:
        return f"Set the webhook's address at {settings} to this server's, ending in /webhook."
    return f"Check that `wakeline serve` is running, and reachable at the address at {settings}"


def _applies(name: str, installation: Json) -> bool:
    return name not in _ONLY_ORGANISATIONS or installation["target_type"] == "Organization"


def _covers(held: str | None, needed: str) -> bool:
    return _LEVELS.get(held or "", 0) >= _LEVELS[needed]
