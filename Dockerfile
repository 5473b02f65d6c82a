# Any Debian 12 or later with Python 3.11 or later, and its venv module, will do.
ARG BASE=python:3.12-slim-trixie
FROM $BASE

RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap ca-certificates git passwd \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 taskpact \
    && install -d -o taskpact -g taskpact -m 700 /data

COPY . /tmp/source
RUN python3 -m venv /opt/taskpact \
    && /opt/taskpact/bin/pip install --no-cache-dir -c /tmp/source/constraints.txt /tmp/source \
    && ln -s /opt/taskpact/bin/taskpact /usr/local/bin/taskpact \
    && rm -rf /tmp/source

USER taskpact
ENV TASKPACT_DATA_DIR=/data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=20s CMD \
    ["python3", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
ENTRYPOINT ["taskpact"]
CMD ["serve", "--host", "0.0.0.0"]
