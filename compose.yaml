# The daemon with one Kafka and one PostgreSQL, reachable from this machine only. docs/containers.md explains it.
name: dlemc

x-confined: &confined
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-dlemc: &dlemc
  <<: *confined
  build: .
  environment: &settings
    DLEMC_KAFKA_SERVERS: &kafka kafka:19092
    DLEMC_DATABASE_URL: postgresql://dlemc@postgres/dlemc
    # Apart from the URL, where it would need escaping. No default: any user of this machine can reach the database.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?put a password of your own in .env, as docs/containers.md shows}
    DLEMC_WATCH: ${DLEMC_WATCH:-}
    DLEMC_RECEIVERS: ${DLEMC_RECEIVERS:-}
    DLEMC_RULES: ${DLEMC_RULES:-}

x-logging: &logging
  driver: local # It rotates its files; Docker's default does not.

services:
  migrate:
    <<: *dlemc
    command: [migrate]
    healthcheck: { disable: true } # The image's is for the daemon.
    depends_on:
      kafka: { condition: service_healthy }
      postgres: { condition: service_healthy }

  monitor:
    <<: *dlemc
    restart: unless-stopped
    stop_grace_period: 30s # DLEMC_SHUTDOWN_TIMEOUT, and the 8 seconds that the daemon may take beyond it.
    ports: ["127.0.0.1:9464-9469:9464"] # A range, for `--scale monitor=N`.
    logging: *logging
    depends_on:
      migrate: { condition: service_completed_successfully }

  collector:
    <<: *dlemc
    profiles: [collect] # It calls cninfo, so it runs only when asked: docs/first-alert.md.
    command: [collect]
    environment:
      DLEMC_KAFKA_SERVERS: *kafka
      DLEMC_COLLECT_MARKETS: ${DLEMC_COLLECT_MARKETS:-}
      DLEMC_COLLECT_STATE: /home/dlemc/collector.sqlite
      DLEMC_COLLECT_HTTP_PORT: "9464" # Where the image's health check asks.
    restart: unless-stopped
    ports: ["127.0.0.1:9474:9464"]
    volumes: ["collector:/home/dlemc"]
    logging: *logging
    depends_on:
      migrate: { condition: service_completed_successfully }

  console:
    <<: *confined
    profiles: [console] # It starts only once it has a login: docs/console.md.
    image: dlemc-monitor # What Compose calls the image that it has built for the daemon.
    pull_policy: never
    command: [console]
    environment:
      <<: *settings
      DLEMC_CONSOLE_HOST: 0.0.0.0
      DLEMC_CONSOLE_LOGINS: /home/dlemc/logins
      DLEMC_HTTP_PORT: "9484" # Where the image's health check asks.
    restart: unless-stopped
    ports: ["127.0.0.1:9484:9484"]
    volumes: ["console:/home/dlemc"]
    logging: *logging
    depends_on:
      migrate: { condition: service_completed_successfully }

  kafka:
    image: docker.io/apache/kafka:4.3.2
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    logging: *logging
    healthcheck:
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/19092"] # A broker opens its ports last.
      interval: 5s
      start_period: 120s

  postgres:
    image: docker.io/library/postgres:17
    restart: unless-stopped
    ports: ["127.0.0.1:5432:5432"]
    environment:
      POSTGRES_USER: dlemc
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql/data"]
    logging: *logging
    healthcheck:
      # Over TCP, because the server that creates the cluster listens on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=dlemc]
      interval: 5s
      start_period: 60s

volumes:
  collector:
  console:
  kafka:
  postgres:
