# A server, two runners and PostgreSQL. See "Several machines" in docs/setup.md.
#
# Beside this file, put:
#   .env            POSTGRES_PASSWORD=..., in letters and digits, since it goes into a URL
#   taskpact.yml    the settings: `lanes`, and `github` with `private_key_file: /run/secrets/app_key`
#   app.pem         the App's private key
# The last two must be readable by user 10001.

x-taskpact: &taskpact
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  environment:
    TASKPACT_CONFIG: /run/secrets/settings
    TASKPACT_DATABASE_URL: postgresql://taskpact:${POSTGRES_PASSWORD:?set it in .env}@postgres/taskpact
  secrets: [settings, app_key]
  # For bubblewrap's namespaces. An Ubuntu host also needs a file in /etc/sysctl.d/ that holds
  # kernel.apparmor_restrict_unprivileged_userns=0.
  security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]

services:
  server:
    <<: *taskpact
    ports: ["8000:8000"]
    volumes: ["server:/data"]
    depends_on:
      postgres: {condition: service_healthy}

  runner:
    <<: *taskpact
    command: [runner]
    scale: 2  # each gets a /data volume of its own from the image
    healthcheck: {disable: true}
    depends_on:
      server: {condition: service_healthy}

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: taskpact
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=taskpact]
      interval: 5s

secrets:
  settings: {file: taskpact.yml}
  app_key: {file: app.pem}

volumes:
  server:
  postgres:
