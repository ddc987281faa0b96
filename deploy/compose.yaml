# pdlab with PostgreSQL behind an HTTPS proxy. The four variables go in a file .env beside this one.

# The project's name decides which database is used, so each study needs its own.
name: ${PDLAB_PROJECT:?add a line such as PDLAB_PROJECT=my-study to deploy/.env}

x-required:
  - ${DATABASE_PASSWORD?}
  - ${OTREE_ADMIN_PASSWORD?}
  - ${OTREE_SECRET_KEY?}

# The passwords reach the containers as they were typed. Compose's own variables would end at a $.
x-passwords: &passwords
  - path: .env
    format: raw

services:
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: lab
      POSTGRES_DB: study
    env_file: *passwords
    entrypoint: [sh, -c, 'POSTGRES_PASSWORD="$$DATABASE_PASSWORD" exec docker-entrypoint.sh postgres']
    volumes:
      - data:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=lab, --dbname=study]
      interval: 2s
      retries: 30

  lab:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    depends_on:
      database:
        condition: service_healthy
    environment:
      DATABASE_URL: postgresql://lab@database/study
      # Only the proxy can reach this container, so its word on a visitor's address holds.
      FORWARDED_ALLOW_IPS: "*"
    env_file: *passwords
    command: [sh, -c, 'PGPASSWORD="$$DATABASE_PASSWORD" exec otree prodserver1of2']

  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      PDLAB_SITE: ${PDLAB_SITE:?}
      PDLAB_SERVER: lab:8000
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

volumes:
  data:
  certificates:
