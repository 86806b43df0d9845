# Two nodes, Redis, PostgreSQL and Caddy. docs/hosting.md says how to run it.
#
# The stores have no network, since every account on the host can reach every Docker network. They listen on Unix
# sockets, in volumes that only they and the nodes mount.
name: impatience

x-logging: &logging
  driver: local # rotates, unlike the default

x-socket-volume: &socket-volume
  driver_opts: {type: tmpfs, device: tmpfs, o: "size=1m,mode=1777"}

x-server: &server
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 15s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: *logging
  networks: [front]
  volumes:
    - data:/data
    - redis-socket:/run/redis:ro
    - postgres-socket:/run/postgresql:ro
    - type: bind
      source: ${IMPATIENCE_WORDS:-/dev/null}
      target: /etc/impatience-words.txt
      read_only: true
      bind: {create_host_path: false}
    - type: bind
      source: ${IMPATIENCE_ABOUT:-/dev/null}
      target: /etc/impatience-about.txt
      read_only: true
      bind: {create_host_path: false}
  depends_on:
    redis:
      condition: service_healthy
    postgres:
      condition: service_healthy
  environment:
    IMPATIENCE_REDIS: unix:///run/redis/redis.sock
    IMPATIENCE_DATABASE: postgresql://impatience@/impatience?host=/run/postgresql
    # Docker picks its networks from these ranges, and no port of a node is published.
    IMPATIENCE_TRUSTED_PROXY: 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16
    IMPATIENCE_WORKERS: ${IMPATIENCE_WORKERS:-1}
    IMPATIENCE_LIMIT: ${IMPATIENCE_LIMIT:-}
    IMPATIENCE_WORDS: ${IMPATIENCE_WORDS:+/etc/impatience-words.txt}
    IMPATIENCE_ABOUT: /etc/impatience-about.txt
    IMPATIENCE_LOG_FORMAT: ${IMPATIENCE_LOG_FORMAT:-text}

services:
  redis:
    image: redis:7-alpine
    command: >
      redis-server --port 0 --unixsocket /run/redis/redis.sock --unixsocketperm 666
      --appendonly yes --appendfsync always --maxmemory ${REDIS_MAXMEMORY:-1gb} --maxmemory-policy noeviction
    restart: unless-stopped
    logging: *logging
    network_mode: none
    volumes: ["redis:/data", "redis-socket:/run/redis"]
    healthcheck:
      test: ["CMD-SHELL", "redis-cli -s /run/redis/redis.sock ping | grep -q PONG"]
      interval: 2s
      start_period: 2m

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    logging: *logging
    network_mode: none
    volumes: ["postgres:/var/lib/postgresql/data", "postgres-socket:/run/postgresql"]
    environment:
      POSTGRES_USER: impatience
      POSTGRES_HOST_AUTH_METHOD: trust
    healthcheck:
      # By TCP on its own loopback, which it does not listen on while it first sets itself up.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "impatience"]
      interval: 2s
      start_period: 2m

  server-1: *server
  server-2: *server

  caddy:
    image: caddy:2-alpine
    restart: unless-stopped
    logging: *logging
    networks: [front]
    extends:
      file: deploy/compose-ports.yml
      service: local${IMPATIENCE_DOMAIN:+-and-public}
    environment:
      SITE: ${IMPATIENCE_DOMAIN:-:80}
      NODES: server-1:8765 server-2:8765
    volumes: ["./deploy/Caddyfile:/etc/caddy/Caddyfile:ro", "caddy:/data"]

networks:
  front:

volumes:
  redis:
  postgres:
  caddy:
  data:
  redis-socket: *socket-volume
  postgres-socket: *socket-volume
