# Added to docker-compose.yml, serves other machines over TLS. See docs/deploying.md.
# Paths are relative to docker-compose.yml. Needs Compose 2.24.4 or later, for !override.
services:
  redis:
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?copy .env.example to .env and set it there}
      - --maxmemory-policy
      - noeviction
      - --save
      - ""
      - --tls-port
      - "6380"
      - --tls-cert-file
      - /tls/head.crt
      - --tls-key-file
      - /tls/head.key
      - --tls-auth-clients
      - "no"
    volumes: ["./deploy/tls:/tls:ro"]
    # Only the TLS port is published. The plain one stays for this machine's own containers.
    ports: !override ["${LISTEN_ADDRESS:-127.0.0.1}:${REDIS_PORT:-6379}:6380"]

  postgres:
    command:
      - postgres
      - --max_connections=${POSTGRES_MAX_CONNECTIONS:-200}
      - --ssl=on
      - --ssl_cert_file=/tls/head.crt
      - --ssl_key_file=/tls/head.key
    volumes: ["./deploy/tls:/tls:ro"]
