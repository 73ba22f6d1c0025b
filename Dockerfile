FROM python:3.11-slim AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/wakeline \
 && /opt/wakeline/bin/pip install --no-cache-dir -c constraints.txt '.[nats,notify]'

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home --home-dir /data wakeline
COPY --from=build /opt/wakeline /opt/wakeline
ENV PATH=/opt/wakeline/bin:$PATH PORT=3000 XDG_CONFIG_HOME=/data/.config PYTHONUNBUFFERED=1
USER 10001
# The setup page saves the credentials under /data. Wakeline keeps nothing else on disk.
WORKDIR /data
EXPOSE 3000
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s \
  CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['PORT'])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["wakeline"]
CMD ["serve", "--host", "0.0.0.0"]
