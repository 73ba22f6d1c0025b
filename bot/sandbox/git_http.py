"""Clone, fetch and push. `git http-backend` speaks the protocol, and the sandbox decides.

Git runs without yielding to the event loop, so no API request comes between a push's checks and
its effects.
"""

import shutil
from contextlib import suppress
from email.parser import BytesHeaderParser
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import BasicAuth, web

from bot.sandbox import auth
from bot.sandbox.access import Caller
from bot.sandbox.actions import auto_merge, receiving
from bot.sandbox.bare import Bare, Refs
from bot.sandbox.errors import Refusal
from bot.sandbox.model import Repository
from bot.sandbox.world import World

FETCH, PUSH = "git-upload-pack", "git-receive-pack"


class GitServer:
    def __init__(self, world: World) -> None:
        self._world = world
        self._folder: TemporaryDirectory[str] | None = None  # made at the first request
        self._bares: dict[Repository, Bare] = {}

    @property
    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/{owner}/{repo}/{action:info/refs}", self._handle),
            web.post(f"/{{owner}}/{{repo}}/{{action:{FETCH}|{PUSH}}}", self._handle),
        ]

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()

    async def _handle(self, request: web.Request) -> web.Response:
        body = await request.read()
        try:
            return _response(self._answer(request, body))
        except Refusal as refusal:
            challenge = {"WWW-Authenticate": 'Basic realm="GitHub"'}
            headers = challenge if refusal.status == 401 else {}
            return web.Response(status=refusal.status, text=f"{refusal}\n", headers=headers)

    def _answer(self, request: web.Request, body: bytes) -> bytes:
        action = request.match_info["action"]
        service = request.query.get("service", "") if action == "info/refs" else action
        if service not in (FETCH, PUSH):
            raise Refusal(403, "Please upgrade your git client.")
        if self._world.faults.settings.outage is True:
            raise Refusal(503, "Service Unavailable")
        caller = _identify(self._world, request.headers.get("Authorization", ""))
        name = "{owner}/{repo}".format_map(request.match_info).removesuffix(".git")
        repo = _admit(caller, name, service)
        bare, variables = self._mirror(repo), _variables(request, service, body)
        reply = bare.serve(variables, body)
        if action != PUSH:
            return reply
        # Git has now taken the whole push. If a rule forbids a part, it runs again to refuse that.
        if refused := receiving.refusals(caller, repo, bare, _changes(repo, bare)):
            self._mirror(repo).refuse(refused)
            reply = bare.serve(variables, body)
        receiving.accept(caller, repo, _changes(repo, bare))
        auto_merge.advance(self._world)
        return reply

    def _mirror(self, repo: Repository) -> Bare:
        if not shutil.which("git"):
            raise Refusal(501, "The sandbox needs git on its PATH to serve git.")
        self._folder = self._folder or TemporaryDirectory(prefix="wakeline-sandbox-")
        root = repo
        while root.parent:
            root = root.parent
        if root not in self._bares:
            self._bares[root] = Bare(Path(self._folder.name, str(root.id)))
        self._bares[root].store(repo.commits.values())
        self._bares[root].show(repo.refs, repo.default_branch)
        return self._bares[root]


def _identify(world: World, authorization: str) -> Caller:
    """The token is the password, or the user's name where there is no password."""
    if not authorization:
        return auth.identify(world, "")
    with suppress(ValueError, Refusal):
        given = BasicAuth.decode(authorization)
        token = given.login if given.password in ("", "x-oauth-basic") else given.password
        if not (caller := auth.identify(world, f"Bearer {token}")).app:
            return caller
    raise Refusal(401, "Invalid username or token.")


def _admit(caller: Caller, name: str, service: str) -> Repository:
    if caller.token:
        auth.admit(caller.world, caller.token)
    repo = caller.world.names.get(name.lower())
    if caller.account.kind == "Anonymous" and (not repo or repo.is_private or service == PUSH):
        raise Refusal(401, "Authentication required.")
    if repo is None or not caller.sees(repo):
        raise Refusal(404, "Repository not found.")
    if repo.is_private:
        caller.must_read(repo, "contents")
    if service == PUSH and not caller.may_write(repo, "contents"):
        raise Refusal(403, f"Permission to {name}.git denied to {caller.account.login}.")
    if service == PUSH and repo.is_archived:
        raise Refusal(403, "This repository was archived so it is read-only.")
    return repo


def _changes(repo: Repository, bare: Bare) -> Refs:
    """Where each changed ref now points. One that was deleted has an empty SHA."""
    before = repo.refs
    after = dict.fromkeys(before, "") | bare.refs()
    return {ref: sha for ref, sha in after.items() if sha != before.get(ref)}


def _variables(request: web.Request, service: str, body: bytes) -> dict[str, str]:
    return {
        "REQUEST_METHOD": request.method,
        "PATH_INFO": f"/{request.match_info['action']}",
        "QUERY_STRING": f"service={service}",
        "CONTENT_TYPE": request.content_type,
        "CONTENT_LENGTH": str(len(body)),
        "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
    }


def _response(cgi: bytes) -> web.Response:
    head, _, body = cgi.partition(b"\r\n\r\n")
    headers = dict(BytesHeaderParser().parsebytes(head))
    status = headers.pop("Status", "200" if head else "500")
    return web.Response(status=int(status[:3]), body=body, headers=headers)
