# The full image has the C compiler that the dealer needs, and none of it reaches the final one.
FROM python:3.14 AS build
ARG VENV=/opt/impatience
WORKDIR /src
COPY pyproject.toml constraints.txt hatch_build.py README.md LICENSE ./
COPY protocol protocol
COPY server server
COPY client client
COPY seeds seeds
RUN python3 -m venv "$VENV"
RUN "$VENV/bin/pip" install --quiet --disable-pip-version-check --constraint constraints.txt .
RUN "$VENV/bin/impatience-server" --version | grep "(compiled dealer)"

FROM python:3.14-slim
COPY --from=build /opt/impatience /opt/impatience
RUN useradd --uid 10001 impatience && install -d -m 700 -o impatience /data
VOLUME /data
USER 10001
# A piped import is copied to TMPDIR, and may be larger than memory.
ENV PATH=/opt/impatience/bin:$PATH IMPATIENCE_HOST=0.0.0.0 IMPATIENCE_PORT=8765 IMPATIENCE_DATA_DIR=/data TMPDIR=/data
EXPOSE 8765
HEALTHCHECK --interval=5s --timeout=5s --start-period=20s CMD ["python", "-c", \
    "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['IMPATIENCE_PORT'])); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["impatience-server"]
CMD ["serve"]
