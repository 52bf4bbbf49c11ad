# Build from the repository's root: docker build -f infra/Dockerfile -t impasto .
FROM python:3.11-slim-trixie AS build
# hadolint ignore=DL3008
RUN apt-get update && apt-get install -y --no-install-recommends nodejs npm && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY requirements.txt ./
# This is the one step that fetches Python packages. Each that goes into the image is checked against its hash.
RUN pip wheel --no-cache-dir --require-hashes --no-deps --wheel-dir /wheels -r requirements.txt
COPY pyproject.toml README.md ./
COPY scripts scripts
COPY services services
# Of those packages, this takes only what the server needs.
RUN python -m venv /opt/impasto && /opt/impasto/bin/pip install --no-cache-dir --no-index --find-links /wheels .

FROM python:3.11-slim-trixie
# More of Debian's packages: `ffmpeg` for MP4 export, `chromium` for pictures of HTML blocks.
ARG PACKAGES=""
# hadolint ignore=DL3008,SC2086
RUN if [ -n "$PACKAGES" ]; then \
      apt-get update && apt-get install -y --no-install-recommends $PACKAGES && rm -rf /var/lib/apt/lists/*; \
    fi \
    && useradd --uid 10001 --home-dir /data --no-create-home --no-log-init impasto \
    && install -d -o impasto -g impasto -m 700 /data
COPY --from=build /opt/impasto /opt/impasto
ENV PATH=/opt/impasto/bin:$PATH IMPASTO_DATA=/data
USER 10001
VOLUME /data
EXPOSE 7824 7825
ENTRYPOINT ["impasto"]
# A container's output is kept, so the owner's link stays out of it. `impasto link` prints it.
CMD ["serve", "--host", "0.0.0.0", "--no-link"]
