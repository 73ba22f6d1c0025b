"""The floor: aiohttp checks the signature, and does nothing else."""

import hmac
import os

from aiohttp import web

SECRET = os.environ["WEBHOOK_SECRET"].encode()


async def receive(request):
    expected = f"sha256={hmac.digest(SECRET, await request.read(), 'sha256').hex()}"
    genuine = hmac.compare_digest(request.headers.get("X-Hub-Signature-256", ""), expected)
    return web.Response(status=202 if genuine else 401)


app = web.Application()
app.router.add_post("/webhook", receive)
web.run_app(app, host="127.0.0.1", port=int(os.environ["PORT"]), access_log=None)
