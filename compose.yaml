# JOB_NAME=bankAccountGenerateJob docker compose run --rm jobs-postgres

x-jobs: &jobs
  build: .
  # exec lets the job receive SIGTERM and stop at a chunk boundary.
  entrypoint: [sh, -c, 'jobs setupJob --quiet && exec jobs "$$@"', jobs]

x-job-name: &job-name
  JOB_NAME: ${JOB_NAME:-pointSheetJob}

x-patience: &patience
  interval: 2s
  retries: 60

# The health checks use TCP, which the temporary server of a first start does not open.
services:
  mysql:
    image: mysql:8.4
    environment:
      MYSQL_DATABASE: batch
      MYSQL_USER: batch
      MYSQL_PASSWORD: batch
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
    healthcheck:
      <<: *patience
      test: [CMD, mysql, --host=127.0.0.1, --user=batch, --password=batch, --execute=select 1, batch]
    volumes: ["mysql-data:/var/lib/mysql"]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_DB: batch
      POSTGRES_USER: batch
      POSTGRES_PASSWORD: batch
    healthcheck:
      <<: *patience
      test: [CMD, pg_isready, --host=127.0.0.1, --username=batch]
    volumes: ["postgres-data:/var/lib/postgresql/data"]

  jobs-mysql:
    <<: *jobs
    environment:
      <<: *job-name
      DATABASE_URL: mysql://batch:batch@mysql/batch
    depends_on:
      mysql: { condition: service_healthy }
    volumes: ["mysql-output:/app/files/output"]

  jobs-postgres:
    <<: *jobs
    environment:
      <<: *job-name
      DATABASE_URL: postgres://batch:batch@postgres/batch
    depends_on:
      postgres: { condition: service_healthy }
    volumes: ["postgres-output:/app/files/output"]

volumes:
  mysql-data:
  mysql-output:
  postgres-data:
  postgres-output:
