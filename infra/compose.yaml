# Three NATS servers, PostgreSQL, two Impasto nodes and a TLS proxy. See docs/operating.md.
#   infra/configure https://canvas.example.com
#   docker compose -f infra/compose.yaml up -d --build
# `just cluster` reads this file too, and runs the same commands as local processes.
name: impasto

x-service: &service
  restart: unless-stopped
  logging: { driver: local }
  security_opt: ["no-new-privileges:true"]

x-nats: &nats
  <<: *service
  image: nats:2.15.1-alpine
  entrypoint: [/bin/sh, /etc/nats/limit.sh, /data, nats-server]
  command: [--config, /etc/nats/impasto.conf, --store_dir, /data]
  networks: [stores]
  healthcheck:
    test: [CMD-SHELL, 'wget -q -O /dev/null "http://$$NATS_MONITOR/healthz?js-enabled-only=true"']
    interval: 5s

x-nats-files:
  - &nats-config ./nats.conf:/etc/nats/impasto.conf:ro
  - &nats-limit ../services/impasto/embedded/limit-nats.sh:/etc/nats/limit.sh:ro

# NATS parses these as its configuration language, so the strings carry their own quotes.
x-nats-environment: &nats-environment
  NATS_PASSWORD: '"${NATS_PASSWORD:?Run infra/configure first.}"'
  NATS_ROUTE_PASSWORD: '"${NATS_ROUTE_PASSWORD:?Run infra/configure first.}"'
  NATS_MAX_STORE: ${NATS_MAX_STORE:?Run infra/configure first.}
  NATS_ROUTES: >-
    ["nats://route:${NATS_ROUTE_PASSWORD}@nats1:6222",
    "nats://route:${NATS_ROUTE_PASSWORD}@nats2:6222",
    "nats://route:${NATS_ROUTE_PASSWORD}@nats3:6222"]

x-impasto: &impasto
  <<: *service
  build: { context: .., dockerfile: infra/Dockerfile, args: { PACKAGES: "${IMPASTO_PACKAGES:-}" } }
  command: [serve, --host, 0.0.0.0, --public-url, "${IMPASTO_PUBLIC_URL:?Run infra/configure first.}", --no-link]
  environment:
    IMPASTO_NATS: "nats://impasto:${NATS_PASSWORD}@nats1:4222,nats://impasto:${NATS_PASSWORD}@nats2:4222,nats://impasto:${NATS_PASSWORD}@nats3:4222"
    IMPASTO_NATS_MAX_GB: ${IMPASTO_NATS_MAX_GB:?Run infra/configure first.}
    IMPASTO_NATS_MONITOR: http://nats1:8222 http://nats2:8222 http://nats3:8222 # For `impasto doctor`.
    IMPASTO_POSTGRES: "postgresql://impasto:${POSTGRES_PASSWORD}@postgres:5432/postgres"
    IMPASTO_SECRET_KEY: ${IMPASTO_SECRET_KEY:?Run infra/configure first.}
    IMPASTO_METRICS_TOKEN: ${IMPASTO_METRICS_TOKEN:?Run infra/configure first.}
  init: true
  cap_drop: [ALL]
  networks: [stores, front]
  stop_grace_period: 30s
  depends_on:
    nats1: { condition: service_healthy }
    nats2: { condition: service_healthy }
    nats3: { condition: service_healthy }
    postgres: { condition: service_healthy }
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://localhost:7824/healthz')"]
    interval: 15s

services:
  nats1:
    <<: *nats
    environment:
      <<: *nats-environment
      NATS_NAME: nats1
      NATS_LISTEN: nats1:4222
      NATS_CLUSTER_LISTEN: nats1:6222
      NATS_MONITOR: nats1:8222
    volumes: ["nats1:/data", *nats-config, *nats-limit]

  nats2:
    <<: *nats
    environment:
      <<: *nats-environment
      NATS_NAME: nats2
      NATS_LISTEN: nats2:4222
      NATS_CLUSTER_LISTEN: nats2:6222
      NATS_MONITOR: nats2:8222
    volumes: ["nats2:/data", *nats-config, *nats-limit]

  nats3:
    <<: *nats
    environment:
      <<: *nats-environment
      NATS_NAME: nats3
      NATS_LISTEN: nats3:4222
      NATS_CLUSTER_LISTEN: nats3:6222
      NATS_MONITOR: nats3:8222
    volumes: ["nats3:/data", *nats-config, *nats-limit]

  postgres:
    <<: *service
    image: postgres:18
    command: [--shared_buffers=256MB, --max_connections=100]
    environment:
      POSTGRES_USER: impasto
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Run infra/configure first.}
      POSTGRES_DB: postgres
    shm_size: 256mb
    networks: [stores]
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, because the image first runs a server on a socket alone, to set the database up.
      test: [CMD, pg_isready, --host=localhost, --username=impasto, --dbname=postgres]
      interval: 5s

  impasto1:
    <<: *impasto
    volumes: ["impasto1:/data"]

  impasto2:
    <<: *impasto
    volumes: ["impasto2:/data"]

  proxy:
    <<: *service
    image: caddy:2.11
    command: [caddy, run, --config, /etc/caddy/Caddyfile]
    environment:
      IMPASTO_PUBLIC_URL: ${IMPASTO_PUBLIC_URL}
      IMPASTO_NODES: impasto1:7824 impasto2:7824
      IMPASTO_GRPC_NODES: impasto1:7825 impasto2:7825
      XDG_DATA_HOME: /data
      XDG_CONFIG_HOME: /data
    ports: ["80:80", "443:443"]
    networks: [front]
    volumes: ["proxy:/data", "./Caddyfile:/etc/caddy/Caddyfile:ro"]

networks:
  front:
  stores: { internal: true }

volumes:
  nats1:
  nats2:
  nats3:
  postgres:
  impasto1:
  impasto2:
  proxy:
