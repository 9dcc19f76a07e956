# The dependencies of every step. The steps themselves come with the pipeline, in bin/.
# BASE is any Debian or Ubuntu image whose python3 is 3.11 or 3.12.
ARG BASE=docker.io/library/debian:12-slim
FROM ${BASE}

LABEL org.opencontainers.image.title="regunits" org.opencontainers.image.licenses="MIT"

# Nextflow needs ps to measure tasks.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends procps python3-venv \
    && rm -rf /var/lib/apt/lists/*

COPY requirements.txt /opt/
RUN python3 -m venv /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir --no-deps -r /opt/requirements.txt \
    && mkdir /cache

# The pipeline mounts a lasting folder on /cache, for compiled kernels and the list of fonts.
ENV PATH=/opt/venv/bin:/usr/local/bin:/usr/bin:/bin \
    LANG=C.UTF-8 \
    PYTHONNOUSERSITE=1 \
    XDG_CACHE_HOME=/cache \
    XDG_CONFIG_HOME=/cache
