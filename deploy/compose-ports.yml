# Where Caddy is published. docker-compose.yml extends one of these, by whether IMPATIENCE_DOMAIN is set.
services:
  local:
    ports: ["127.0.0.1:80:80"]

  local-and-public:
    ports: ["80:80", "443:443", "443:443/udp"] # the last is for HTTP/3
